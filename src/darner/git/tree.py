"""A commit's files, read from git's objects and never from a working tree."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

from darner.git.blobs import blob_size, read_blobs
from darner.git.program import git
from darner.records.tree import MemoryTree, Mode

_FILES_PER_CALL = 2000
_FILES_WORTH_READING = 100
_MODES = {mode.value.encode(): mode for mode in Mode}


@lru_cache(maxsize=8)
def _entries_of(folder: Path, tree_id: str) -> Mapping[str, bytes]:
    """Path to `MODE blob ID`, without submodules. Each step of a run asks for the same few."""
    listing = git(folder, "ls-tree", "-r", "-z", "--full-tree", tree_id)
    rows = (row.partition(b"\t") for row in listing.split(b"\0"))
    return {os.fsdecode(path): entry for entry, _, path in rows if entry[7:11] == b"blob"}


class GitTree:
    def __init__(self, folder: Path, tree_id: str) -> None:
        self._folder = folder
        self._id = tree_id
        self._contents: dict[str, bytes] = {}
        self._searches: dict[frozenset[str], list[str]] = {}
        self._sizes: dict[str, int] = {}

    @cached_property
    def _entries(self) -> Mapping[str, bytes]:
        return _entries_of(self._folder, self._id)

    def _blob_id(self, path: str) -> bytes:
        return self._entries[path][12:]

    @property
    def id(self) -> str:
        return self._id

    @property
    def paths(self) -> Collection[str]:
        return self._entries.keys()

    def mode(self, path: str) -> Mode:
        return _MODES.get(self._entries[path][:6], Mode.FILE)

    def size(self, path: str) -> int:
        if path not in self._sizes:
            self._sizes[path] = blob_size(self._folder, self._blob_id(path))
        return self._sizes[path]

    def read(self, path: str) -> bytes:
        if path not in self._contents:
            self._contents.update(self.read_many([path]))
        return self._contents[path]

    def read_many(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        waiting = iter(paths)
        while batch := list(islice(waiting, _FILES_PER_CALL)):
            contents = read_blobs(self._folder, [*map(self._blob_id, batch)])
            for path, content in zip(batch, contents, strict=True):
                self._sizes[path] = len(content)
                yield path, content

    def containing(self, words: Sequence[str]) -> list[str]:
        usable = frozenset(word for word in words if word and not {"\n", "\0"} & set(word))
        if not usable:
            return []
        # A search reads the whole tree, so an earlier one for more words is narrowed instead.
        for earlier, paths in self._searches.items():
            if usable <= earlier and len(paths) <= _FILES_WORTH_READING:
                return MemoryTree(dict(self.read_many(paths))).containing(list(usable))
        search = ["grep", "--no-color", "--no-recurse-submodules", "-lzIF", "-f", "-", self._id]
        patterns = "\n".join(usable).encode(errors="replace")
        rows = git(self._folder, *search, stdin=patterns, ok=(0, 1)).split(b"\0")
        self._searches[usable] = [os.fsdecode(row.partition(b":")[2]) for row in rows if row]
        return list(self._searches[usable])
