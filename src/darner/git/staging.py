"""A private index, for building trees while the user's own index stays as it is."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from darner.git.program import git
from darner.records.patch import Patch


@dataclass(frozen=True)
class Stage:
    folder: Path
    env: dict[str, str]

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return git(self.folder, *arguments, stdin=stdin, env=self.env)

    def write(self, patch: Patch) -> str:
        """Lay a patch over the index, and return the id of the tree that results."""
        rows = []
        for change in sorted(patch, key=lambda change: change.after is not None):
            store = ("hash-object", "-w", "--no-filters", "--stdin")
            blob = self.git(*store, stdin=change.after or b"").strip()
            mode = b"0" if change.after is None else change.mode.value.encode()
            rows.append(b"%s %s\t%s\0" % (mode, blob, os.fsencode(change.path)))
        self.git("update-index", "-z", "--index-info", stdin=b"".join(rows))
        return self.git("write-tree").decode().strip()


@contextmanager
def stage(folder: Path, commit: str, *, keep_objects: bool) -> Iterator[Stage]:
    """An index that holds `commit`. Without `keep_objects`, nothing is written to `folder`."""
    with tempfile.TemporaryDirectory(prefix="darner-") as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        if not keep_objects:
            where = git(folder, "rev-parse", "--path-format=absolute", "--git-path", "objects")
            env |= borrowing(scratch, where)
        staged = Stage(folder, env)
        staged.git("read-tree", "--no-sparse-checkout", commit)
        yield staged


def borrowing(scratch: str, objects: bytes) -> dict[str, str]:
    """The variables with which git reads the objects in that folder, and writes to `scratch`."""
    Path(scratch, "info").mkdir()
    Path(scratch, "info", "alternates").write_bytes(objects)
    return {"GIT_OBJECT_DIRECTORY": scratch}
