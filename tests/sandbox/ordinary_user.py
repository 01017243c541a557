"""Becomes an ordinary user with a home and subordinate ids, and runs a command.

Start it as root in new mount and process namespaces: the machine itself gains no account.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ID = 61000
PLACE = Path("/var/tmp")
HOME = PLACE / "home"


def mount(*arguments):
    subprocess.run(["mount", *arguments], check=True)


def bind(source, target):
    target.mkdir(parents=True, exist_ok=True)
    mount("--bind", source, target)


def add_line(path, line):
    copy = PLACE / path.name
    copy.write_text(path.read_text() + line)
    mount("--bind", copy, path)


def open_way_to(folders):
    """Cover each closed folder above these, such as /root, with one that holds only them."""
    for number, folder in enumerate(folders):
        bind(folder, PLACE / str(number))
    for number, folder in enumerate(folders):
        for above in reversed([folder, *folder.parents]):
            if above.exists() and not above.stat().st_mode & 0o001:
                mount("-t", "tmpfs", "-o", "mode=755", "none", above)
        bind(PLACE / str(number), folder)


def main(home, *command):
    os.umask(0o022)
    project = Path.cwd()
    mount("-t", "tmpfs", "-o", "mode=755", "none", PLACE)
    bind(home, HOME)
    open_way_to([Path(sys.base_prefix).resolve(), project])
    add_line(Path("/etc/passwd"), f"tester:x:{ID}:{ID}::{HOME}:/bin/sh\n")
    for name in ("subuid", "subgid"):
        add_line(Path("/etc", name), "tester:900000:65536\n")
    for folder in (HOME, PLACE / "run", HOME / "cache", HOME / "tmp"):
        folder.mkdir(mode=0o700, exist_ok=True)
        shutil.chown(folder, ID, ID)
    mount("-t", "tmpfs", "-o", "mode=755", "none", project / ".cache")
    bind(HOME / "cache", project / ".cache/tests")
    variables = {
        "HOME": HOME,
        "USER": "tester",
        "XDG_RUNTIME_DIR": PLACE / "run",
        # Podman's fallback copies the whole image for each container.
        "STORAGE_DRIVER": "overlay",
        "TMPDIR": HOME / "tmp",
        "PATH": f"{Path(sys.base_prefix, 'bin')}:/usr/local/bin:/usr/bin:/bin:/usr/sbin",
        "SANDBOX_BACKENDS": os.environ["SANDBOX_BACKENDS"],
    }
    os.chdir(project)
    os.setgroups([])
    os.setgid(ID)
    os.setuid(ID)
    # A shell stays as process 1, to reap what Podman leaves behind.
    os.execve("/bin/sh", ["sh", "-c", '"$@"; exit', "sh", *command], variables)


if __name__ == "__main__":
    main(*sys.argv[1:])
