"""Boxes made by bubblewrap, from the host's system folders and toolchains."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from darner.records.problem import Problem
from darner.sandbox.engine import (
    HIDDEN,
    HOSTNAME,
    Box,
    Mount,
    NotInstalled,
    Tools,
    is_root,
    sandbox_user,
)
from darner.sandbox.files import hand_over, write_folder
from darner.sandbox.finishing import in_thread
from darner.sandbox.interface import WORK, Environment
from darner.sandbox.toolchains import SYSTEM_PATH, find_tools

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")

# The rest of /etc can hold credentials, and describes a machine that the sandbox is not.
_ETC = (
    *("alternatives", "ld.so.cache", "os-release", "mime.types", "protocols", "services", "fonts"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf"),
)

_STAGED_PROGRAM = "/tmp/bwrap"
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


@dataclass(frozen=True)
class Bubblewrap:
    """`options` are those that the installed version has."""

    program: str
    options: frozenset[str]
    folder: Path
    name: str = "bubblewrap"

    @property
    def has_overlays(self) -> bool:
        return "--tmp-overlay" in self.options

    async def tools(self, environment: Environment) -> Tools:
        return await in_thread(find_tools, environment.runtimes, self.folder / "toolchains")

    def client_environment(self) -> dict[str, str]:
        return {"PATH": ":".join(SYSTEM_PATH)}

    async def destroy(self, box: Box) -> None:
        """Nothing outlives the box's first process."""

    def command_line(self, box: Box, inner: Sequence[str]) -> list[str]:
        box = replace(box, mounts=(*box.tools.mounts, *box.mounts))
        start, box = self._leave_root(box) if is_root() else ([self.program], box)
        return [
            *start,
            *("--unshare-all", "--unshare-user", "--hostname", HOSTNAME),
            *self.options & {"--disable-userns"},
            *("--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL"),
            *("--clearenv", "--setenv", "PATH", ":".join(SYSTEM_PATH)),
            *(word for option in (*self._system(), *self._folders(box)) for word in option),
            *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", "--", *inner),
        ]

    def _leave_root(self, box: Box) -> tuple[list[str], Box]:
        """An outer bubblewrap puts each source where an ordinary user can reach it.

        Root itself must not start the box: its files under /proc/sys would stay writable.
        """
        staged = {
            mount: replace(mount, source=Path(f"/tmp/{number}"))
            for number, mount in enumerate((*box.mounts, *box.overlays))
        }
        uid, gid = sandbox_user()
        start = [self.program, "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", "/tmp"]
        start += ["--ro-bind", self.program, _STAGED_PROGRAM, "--chdir", "/"]
        for mount, moved in staged.items():
            start += ["--bind", str(mount.source), str(moved.source)]
        start += ["--", "setpriv", f"--reuid={uid}", f"--regid={gid}", "--clear-groups"]
        start += [_STAGED_PROGRAM]
        mounts, overlays = (tuple(staged[m] for m in group) for group in (box.mounts, box.overlays))
        return start, replace(box, mounts=mounts, overlays=overlays)

    def _system(self) -> Iterator[tuple[str, ...]]:
        for path in map(Path, _SYSTEM):
            if path.is_symlink():
                yield "--symlink", str(path.readlink()), str(path)
            elif path.exists():
                yield "--ro-bind", str(path), str(path)
        for name in _ETC:
            yield "--ro-bind-try", f"/etc/{name}", f"/etc/{name}"
        private = {path.resolve() for path in (*map(Path, HIDDEN), Path.home(), self.folder)}
        for path in private:
            outermost = private.isdisjoint(path.parents)
            if outermost and Path("/usr") in path.parents and path.is_dir():
                yield "--tmpfs", str(path), "--remount-ro", str(path)
        yield "--proc", "/proc", "--dev", "/dev"
        yield "--symlink", "/run", "/var/run", "--symlink", "/tmp", "/var/tmp"

    def _folders(self, box: Box) -> Iterator[tuple[str, ...]]:
        for target, size in box.scratch.items():
            yield *(("--size", str(size)) if "--size" in self.options else ()), "--tmpfs", target
        for mount in box.overlays:
            yield "--overlay-src", str(mount.source), "--tmp-overlay", mount.target
        shown = tuple(f"{folder}/" for folder in (*_SYSTEM, *(f"/etc/{name}" for name in _ETC)))
        for mount in box.mounts:
            if not f"{mount.target}/".startswith(shown):
                yield "--bind" if mount.writable else "--ro-bind", str(mount.source), mount.target


def open_bubblewrap(folder: Path) -> Bubblewrap:
    """Starts a box to see that it works, with an overlay if the version and kernel have them."""
    program = shutil.which("bwrap")
    if program is None:
        raise NotInstalled(
            "bubblewrap is not installed.", "Install it, with `apt install bubblewrap` or the like."
        )
    options = frozenset(subprocess.run([program, "--help"], capture_output=True).stdout.split())
    engine = Bubblewrap(program, frozenset(map(os.fsdecode, options)), folder)
    if engine.has_overlays:
        empty = folder / "empty"
        if not empty.exists():
            hand_over(write_folder(empty))
        if not _failure(engine, Box(overlays=(Mount(empty, WORK),))):
            return engine
    engine = replace(engine, options=engine.options - {"--tmp-overlay"})
    if failure := _failure(engine, Box()):
        restricted = _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1"
        raise Problem(f"bubblewrap cannot start a sandbox ({failure}).", remedy(restricted))
    return engine


def remedy(apparmor_restricts: bool) -> str:
    if apparmor_restricts:
        return (
            "AppArmor restricts user namespaces here, as on Ubuntu 24.04: give bwrap a profile "
            "with `userns,`, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
        )
    return "Allow unprivileged user namespaces (sysctl user.max_user_namespaces), or use Podman."


def _failure(engine: Bubblewrap, box: Box) -> str | None:
    command = engine.command_line(box, ["/bin/sh", "-c", ":"])
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    said = " ".join(done.stderr.decode(errors="replace").split())
    return (said or f"status {done.returncode}") if done.returncode else None
