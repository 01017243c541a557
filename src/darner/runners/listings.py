"""A tree as pieces named by their content, so that a runner is sent only those that it lacks.

A file is one piece, or several when it is large. The list of files is cut into pages, which are
pieces too. A page ends at a path that hashes a certain way, so one change alters one page.
"""

import hashlib
import os
import zlib
from collections.abc import Collection, Iterator

import zstandard
from msgspec import Struct, msgpack

from darner.records.tree import Mode, Tree
from darner.sandbox.interface import SandboxError

MAX_TREE_BYTES = 4 * 2**30
MAX_FILES = 1_000_000
PIECE_BYTES = 4 * 2**20
_FILES_PER_PAGE = 256


class File(Struct, array_like=True, gc=False):
    path: bytes
    mode: Mode
    size: int
    pieces: tuple[str, ...]


def digest_of(piece: bytes) -> str:
    return hashlib.sha256(piece).hexdigest()


def files_on(page: bytes) -> list[File]:
    return msgpack.decode(page, type=list[File])


def bundle(pieces: list[bytes]) -> bytes:
    return zstandard.compress(msgpack.encode(pieces), 1)


def pieces_in(bundled: bytes) -> list[bytes]:
    return msgpack.decode(zstandard.decompress(bundled), type=list[bytes])


class Listing:
    """Making one reads the whole tree."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._holders: dict[str, tuple[str, int]] = {}
        self.pages = {digest_of(page): page for page in map(msgpack.encode, self._by_page())}

    def _by_page(self) -> Iterator[list[File]]:
        if len(self.tree.paths) > MAX_FILES:
            raise SandboxError(f"A runner takes a tree of up to {MAX_FILES:,} files.")
        page, total = [], 0
        for path, content in self.tree.read_many(sorted(self.tree.paths)):
            if (total := total + len(content)) > MAX_TREE_BYTES:
                raise SandboxError(f"A runner takes a tree of up to {MAX_TREE_BYTES // 2**30} GB.")
            starts = range(0, len(content), PIECE_BYTES)
            digests = tuple(digest_of(content[at : at + PIECE_BYTES]) for at in starts)
            for digest, start in zip(digests, starts, strict=True):
                self._holders[digest] = path, start
            page.append(File(os.fsencode(path), self.tree.mode(path), len(content), digests))
            if zlib.crc32(page[-1].path) % _FILES_PER_PAGE == 0:
                yield page
                page = []
        yield page

    def bundles(self, digests: Collection[str]) -> Iterator[bytes]:
        """Each holds under two of the largest pieces."""
        pieces, size = [], 0
        for piece in self._pieces(digests):
            pieces.append(piece)
            if (size := size + len(piece)) >= PIECE_BYTES:
                yield bundle(pieces)
                pieces, size = [], 0
        if pieces:
            yield bundle(pieces)

    def _pieces(self, digests: Collection[str]) -> Iterator[bytes]:
        starts: dict[str, list[int]] = {}
        for digest in digests:
            if digest in self.pages:
                yield self.pages[digest]
            elif digest in self._holders:
                path, start = self._holders[digest]
                starts.setdefault(path, []).append(start)
            else:
                raise SandboxError("The runner asked for something that is not in the job's tree.")
        for path, content in self.tree.read_many(starts):
            yield from (content[at : at + PIECE_BYTES] for at in starts[path])
