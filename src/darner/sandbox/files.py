"""Host folders that sandboxes read, and those that they have written to."""

import os
import stat
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from uuid import uuid4

from darner.records.patch import is_inside_tree
from darner.records.tree import Mode
from darner.sandbox.engine import is_root, sandbox_user
from darner.sandbox.interface import SandboxError

Entry = tuple[str, bytes, Mode]

_BLOCK_BYTES = 4096
# A tree may hold these in a name, though a patch may not.
_ODD_CHARACTERS = dict.fromkeys([*range(1, 32), 127, ord("\\")], "_")


def check_path(path: str) -> str:
    if not is_inside_tree(path.translate(_ODD_CHARACTERS)):
        raise SandboxError(f"The path {path!r} reaches outside the tree.")
    return path


def write_folder(folder: Path, entries: Iterable[Entry] = ()) -> Path:
    """Make a new folder that the sandbox's user can read, whatever the umask."""
    made: set[Path] = set()
    links = []

    def make(parent: Path) -> None:
        if parent not in made:
            if parent != folder:
                make(parent.parent)
            parent.mkdir(exist_ok=True)
            parent.chmod(0o755)
            made.add(parent)

    make(folder)
    for name, content, mode in entries:
        path = folder / check_path(name)
        make(path.parent)
        if mode is Mode.SYMLINK:
            links.append((path, os.fsdecode(content)))
        else:
            path.write_bytes(content)
            path.chmod(0o755 if mode is Mode.EXECUTABLE else 0o644)
    # Links come last, so that nothing is ever written through one.
    for path, target in links:
        path.symlink_to(target)
    return folder


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    partial = path.with_name(uuid4().hex)
    partial.write_bytes(content)
    partial.replace(path)


def hand_over(*folders: Path) -> None:
    """Let the sandbox's user write to folders that darner filled."""
    if is_root():
        uid, gid = sandbox_user()
        subprocess.run(["chown", "-hR", f"{uid}:{gid}", *folders], check=True)


def reclaim(folder: Path) -> Iterator[tuple[Path, int]]:
    """Open up a folder in which no sandboxed code runs, and yield each real file with its size."""
    folder.chmod(0o755)
    waiting = [str(folder)]
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                path, status = Path(entry.path), entry.stat(follow_symlinks=False)
                if stat.S_ISDIR(status.st_mode):
                    _allow(path, status, 0o700)
                    waiting.append(entry.path)
                elif stat.S_ISREG(status.st_mode):
                    _allow(path, status, 0o600)
                    yield path, -(-status.st_size // _BLOCK_BYTES) * _BLOCK_BYTES
                elif not stat.S_ISLNK(status.st_mode):
                    path.unlink()


def _allow(path: Path, status: os.stat_result, needed: int) -> None:
    mode = status.st_mode & 0o777 | needed
    if mode != stat.S_IMODE(status.st_mode):
        path.chmod(mode)


def remove(*paths: Path) -> None:
    """These programs follow no link, and cope with locked folders and with any depth."""
    if paths and subprocess.run(["rm", "-rf", *paths], capture_output=True).returncode:
        folders = [path for path in paths if path.exists() and not path.is_symlink()]
        subprocess.run(["chmod", "-R", "u+rwx", *folders], capture_output=True)
        subprocess.run(["rm", "-rf", *paths], capture_output=True)
