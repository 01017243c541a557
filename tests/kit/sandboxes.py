"""Real sandboxes, and a container image that needs no registry."""

import asyncio
import fcntl
import functools
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from darner.sandbox.interface import Job, Limits
from tests.kit.tied import tied

_UNNEEDED = {"site-packages", "dist-packages", "test", "idlelib", "tkinter", "lib2to3"}
_PROGRAMS = ("git", "perl")


def prepare(sandbox, tree, environment, limits=Limits()):  # noqa: B008
    return asyncio.run(sandbox.prepare(tree, environment, limits))


def run(sandbox, tree, environment, *commands, **job):
    """Prepare the environment, and run the commands as one job."""
    prepared = prepare(sandbox, tree, environment)
    assert prepared.ok, prepared.results[-1].output
    return asyncio.run(sandbox.run(Job(tree, environment, commands, **job)))


@functools.cache
def local_image(cache):
    """Podman's name for an image of BusyBox with this machine's Python, Perl and git."""
    recipe = Path(__file__).read_bytes() + sys.version.encode()
    name = f"localhost/darner-tests:{hashlib.sha256(recipe).hexdigest()[:12]}"
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "image.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if subprocess.run(["podman", "image", "exists", name]).returncode:
            with tempfile.NamedTemporaryFile(suffix=".tar") as archive:
                _write_rootfs(archive.name)
                command = ["podman", "import", "--change=ENV PATH=/bin", archive.name, name]
                subprocess.run(command, check=True, capture_output=True)
    return name


def _write_rootfs(path):
    python = Path(sys.executable).resolve()
    library = Path(tarfile.__file__).resolve().parent
    programs = {name: Path(shutil.which(name)).resolve() for name in ("busybox", *_PROGRAMS)}
    listing = _output("perl", "-MIO::Socket", "-MIO::Select", "-e", 'print "$_\\n" for values %INC')
    perl_library = {Path(line).parent for line in listing.split() if line.endswith("/strict.pm")}
    perl_library |= {Path(line).parents[1] for line in listing.split() if "IO/Socket.pm" in line}
    binaries = [python, *programs.values(), *library.glob("lib-dynload/*.so")]
    linked = subprocess.run(["ldd", *binaries], capture_output=True, text=True).stdout
    shared = set(re.findall(r"(/\S+) \(0x", linked))
    data = [*Path("/usr/share").glob("python-wheels"), *Path("/usr/lib/locale").glob("C.*")]

    def readable(member):
        name = Path(member.name).name
        member.uid = member.gid = 0
        member.mode |= 0o055
        return None if name in _UNNEEDED or re.search(r"^config-|\.opt-", name) else member

    with tarfile.open(path, "w", dereference=True) as tar:
        for source in {python, library, *perl_library, *shared, *data}:
            tar.add(source, filter=readable)
        for name, source in programs.items():
            tar.add(source, f"bin/{name}", filter=readable)
        applets = set(_output("busybox", "--list").split()) - programs.keys()
        for name, target in {**dict.fromkeys(applets, "busybox"), "python3": python}.items():
            link = tarfile.TarInfo(f"bin/{name}")
            link.type, link.linkname = tarfile.SYMTYPE, str(target)
            tar.addfile(link)


def _output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@contextmanager
def podman_service():
    """A DOCKER_HOST at which Podman answers Docker's client."""
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        command = ["podman", "system", "service", "--time=0", f"unix://{socket}"]
        Path(folder, "settings").write_text("[containers]\ndefault_ulimits = []\n")
        env = {**os.environ, "CONTAINERS_CONF": str(Path(folder, "settings"))}
        with tied(command, env=env, stderr=subprocess.DEVNULL) as service:
            try:
                while not socket.exists():
                    assert service.poll() is None
                    time.sleep(0.05)
                yield f"unix://{socket}"
            finally:
                service.terminate()
