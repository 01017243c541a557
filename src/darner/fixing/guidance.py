"""The repository's AGENTS.md and CLAUDE.md files, each handed over once and within limits."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from darner.fixing.shelf import Shelf
from darner.policy.files.kinds import is_vendored
from darner.records.tree import Mode, decode

NAMES = ("AGENTS.md", "CLAUDE.md")
MAX_FILE_BYTES = 32 * 1024
MAX_FILES = 32
MAX_TOTAL_BYTES = 128 * 1024

_CODE = re.compile(r"^```.*?^```|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@([\w./-]*\w)")


@dataclass
class Guidance:
    """`shelf` is the commit that the fix is made against, so a patch cannot guide itself."""

    shelf: Shelf
    _given: set[str] = field(default_factory=set)
    _texts: set[bytes] = field(default_factory=set)
    _room: int = MAX_TOTAL_BYTES

    def for_paths(self, paths: Iterable[str] = ()) -> str:
        """The files at the root and in each folder above these paths that were not given yet."""
        above = (folder for path in paths for folder in reversed(PurePosixPath(path).parents))
        folders = dict.fromkeys([PurePosixPath(), *above])
        return "\n".join(
            block
            for folder in folders
            for name in NAMES
            for block in self._load(str(folder / name))
        )

    def _load(self, path: str) -> Iterator[str]:
        tree = self.shelf.tree
        if path in tree.paths and tree.mode(path) is Mode.SYMLINK:
            path = _beside(path, decode(tree.read(path)))
        is_full = len(self._given) >= MAX_FILES or self._room <= 0
        if is_full or path in self._given or is_vendored(path) or not self.shelf.can_read(path):
            return
        self._given.add(path)
        whole = "\n".join(self.shelf.lines(path)).encode()
        kept = whole[: min(MAX_FILE_BYTES, self._room)]
        text = kept.decode(errors="ignore")
        if kept not in self._texts:
            self._texts.add(kept)
            self._room -= len(kept)
            cut = "\n[the rest is left out]" if kept != whole else ""
            yield f'<guidance file="{path}">\n{text}{cut}\n</guidance>'
        for target in _IMPORT.findall(_CODE.sub("", text)):
            yield from self._load(_beside(path, target))


def _beside(path: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
