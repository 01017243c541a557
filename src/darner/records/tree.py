"""An immutable view of a commit's files."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Protocol


class Mode(StrEnum):
    FILE = "100644"
    EXECUTABLE = "100755"
    SYMLINK = "120000"


class Tree(Protocol):
    """Paths are relative and use `/`. A symlink reads as its target and is never followed."""

    @property
    def id(self) -> str:
        """Equal ids mean equal content."""

    @property
    def paths(self) -> Collection[str]:
        """Every file and symlink, with constant-time `in`."""

    def mode(self, path: str) -> Mode: ...

    def size(self, path: str) -> int: ...

    def read(self, path: str) -> bytes:
        """Raises KeyError for a path that the tree lacks."""

    def read_many(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """As `read`, and faster for hundreds of files."""

    def containing(self, words: Sequence[str]) -> list[str]:
        """The text files that hold any of these exact strings."""


def decode(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace")


def read_text(tree: Tree, path: str) -> str:
    return decode(tree.read(path))


def read_lines(tree: Tree, path: str) -> list[str]:
    """Lines as compilers number them: `str.splitlines` would also break at form feeds."""
    return [decode(line) for line in tree.read(path).splitlines()]


def is_binary(content: bytes) -> bool:
    return b"\0" in content[:8000]


class MemoryTree:
    """A tree of files held in memory."""

    def __init__(
        self, files: Mapping[str, bytes | str], modes: Mapping[str, Mode] | None = None
    ) -> None:
        self._files = {p: c.encode() if isinstance(c, str) else c for p, c in files.items()}
        self._modes = dict(modes or {})

    @cached_property
    def id(self) -> str:
        entries = [(path, self.mode(path).value, self._files[path]) for path in sorted(self._files)]
        return hashlib.sha256(repr(entries).encode()).hexdigest()

    @property
    def paths(self) -> Collection[str]:
        return self._files.keys()

    def mode(self, path: str) -> Mode:
        return self._modes.get(path, Mode.FILE)

    def size(self, path: str) -> int:
        return len(self._files[path])

    def read(self, path: str) -> bytes:
        return self._files[path]

    def read_many(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        return ((path, self._files[path]) for path in paths)

    def containing(self, words: Sequence[str]) -> list[str]:
        wanted = [word.encode() for word in words]
        return [
            path
            for path, content in sorted(self._files.items())
            if not is_binary(content) and any(word in content for word in wanted)
        ]
