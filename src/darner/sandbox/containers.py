"""Boxes made by Podman or Docker, from an image."""

import asyncio
import csv
import os
import resource
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import StringIO

from darner.records.problem import Problem
from darner.sandbox.engine import HOSTNAME, MB, Box, Mount, NotInstalled, Tools, sandbox_user
from darner.sandbox.finishing import to_the_end
from darner.sandbox.images import default_image
from darner.sandbox.interface import Environment, ToolMissing
from darner.sandbox.scripts import PROXY_VARIABLES

_ANSWER_SECONDS = 30
_MAX_ULIMIT = 2**15
_ROOTLESS = {"podman": "{{.Host.Security.Rootless}}", "docker": "{{.SecurityOptions}}"}


@dataclass(frozen=True)
class Containers:
    name: str
    rootless: bool
    has_overlays: bool = False
    _images: dict[str, Tools] = field(default_factory=dict)

    async def tools(self, environment: Environment) -> Tools:
        image = environment.image or default_image(environment.runtimes)
        if image not in self._images:
            inspect = ("image", "inspect", "--format={{.Id}}", "--", image)
            status, said = await self._call(*inspect)
            if status:
                status, said = await self._call("pull", "--quiet", "--", image)
                status, said = (status, said) if status else await self._call(*inspect)
            if status:
                raise ToolMissing(f"{self.name} cannot get the image {image}: {said}")
            self._images[image] = Tools(id=said.removeprefix("sha256:"), image=image)
        return self._images[image]

    def command_line(self, box: Box, inner: Sequence[str]) -> list[str]:
        # Folders in memory count against a container's memory.
        memory = box.limits.memory_mb * MB + max(box.scratch.values(), default=0)
        return [
            *(self.name, "run", "--rm", "--interactive", "--pull=never", f"--name={box.name}"),
            *("--network=none", f"--hostname={HOSTNAME}", "--read-only", "--workdir=/"),
            *("--cap-drop=ALL", "--security-opt=no-new-privileges", "--security-opt=label=disable"),
            *("--init=false", "--log-driver=none", "--no-healthcheck"),
            *(f"--memory={memory}", f"--memory-swap={memory}", f"--pids-limit={box.process_cap}"),
            # Both clients would pass the host's proxy on, with its password.
            *(f"--env={name}=" for name in PROXY_VARIABLES),
            *self._own_options(),
            *(
                f"--tmpfs={target}:rw,exec,nosuid,nodev,mode=1777,size={size}"
                for target, size in box.scratch.items()
            ),
            *(f"--mount={_bind(mount)}" for mount in box.mounts),
            *(f"--entrypoint={inner[0]}", box.tools.id, *inner[1:]),
        ]

    def _own_options(self) -> Iterator[str]:
        if self.name == "podman":
            yield from ("--read-only-tmpfs=false", "--image-volume=ignore")
            # Podman's defaults lie above what root may have on some machines.
            for name, kind in (
                ("nofile", resource.RLIMIT_NOFILE),
                ("nproc", resource.RLIMIT_NPROC),
            ):
                hard = resource.getrlimit(kind)[1]
                yield f"--ulimit={name}={hard if 0 < hard < _MAX_ULIMIT else _MAX_ULIMIT}"
            if self.rootless:
                yield "--userns=keep-id"
        # Rootless Docker maps the host's user to root, and no other user can write its folders.
        uid, gid = (0, 0) if self.rootless and self.name == "docker" else sandbox_user()
        yield f"--user={uid}:{gid}"

    def client_environment(self) -> dict[str, str]:
        return dict(os.environ)

    async def destroy(self, box: Box) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_ANSWER_SECONDS):
                await self._call("kill", box.name)
                await self._call("rm", "--force", "--volumes", box.name)

    async def _call(self, *arguments: str) -> tuple[int | None, str]:
        """The exit status, and the last line of the answer or of the error."""
        process = await asyncio.create_subprocess_exec(
            self.name,
            *arguments,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        try:
            answer, error = await process.communicate()
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await to_the_end(process.wait())
        return process.returncode, _last_line(error if process.returncode else answer)


def open_containers(name: str) -> Containers:
    title = name.capitalize()
    if not shutil.which(name):
        raise NotInstalled(f"{title} is not installed.", "Install Podman or Docker.")
    remedy = f"Start it, and check that `{name} info` works for this user."
    try:
        done = subprocess.run(
            [name, "info", f"--format={_ROOTLESS[name]}"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_ANSWER_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Problem(f"{title} does not answer.", remedy) from None
    # Some Docker clients exit with 0 though they could not reach the engine.
    if done.returncode or (done.stdout.strip() == b"[]" and done.stderr):
        raise Problem(f"{title} does not work ({_last_line(done.stderr)}).", remedy)
    return Containers(name, rootless=b"true" in done.stdout or b"rootless" in done.stdout)


def _bind(mount: Mount) -> str:
    """Both clients read this option as a row of CSV."""
    row = StringIO()
    fields = ["type=bind", f"source={mount.source}", f"target={mount.target}"]
    csv.writer(row, lineterminator="").writerow(fields + ([] if mount.writable else ["readonly"]))
    return row.getvalue()


def _last_line(said: bytes) -> str:
    return said.decode(errors="replace").strip().rpartition("\n")[2]
