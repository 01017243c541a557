"""The trees that a runner has been sent, in an SQLite file on its own disk.

Each week has a new file, and old ones are deleted. That bounds the disk, and no repository's
files stay on after it is disconnected.
"""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

from darner.records.times import DAY
from darner.records.tree import MemoryTree, Mode
from darner.runners.listings import File, digest_of, files_on
from darner.sandbox.files import remove
from darner.sandbox.interface import SandboxError

_ASKED_AT_ONCE = 100_000
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS pieces (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS trees (name TEXT PRIMARY KEY, pages TEXT NOT NULL);
"""


def open_shelf(folder: Path, now: float) -> "Shelf":
    week = folder / str(_week(now))
    if not week.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        week.mkdir(exist_ok=True)
    return Shelf(week / "trees.db")


def remove_old_shelves(folder: Path, now: float) -> None:
    """Last week's stays, since a job may still be reading it."""
    kept = {str(_week(now)), str(_week(now) - 1)}
    remove(*(week for week in folder.glob("*") if week.name not in kept))


def _week(now: float) -> int:
    return int(now // (7 * DAY))


class Shelf:
    def __init__(self, file: Path) -> None:
        self._file = file

    def keep(self, pieces: Iterable[bytes]) -> None:
        rows = [(digest_of(piece), piece) for piece in pieces]
        with _opened(self._file) as database:
            database.executemany("INSERT OR IGNORE INTO pieces VALUES (?, ?)", rows)

    def take_offer(self, name: str, pages: Sequence[str]) -> list[str]:
        """The digests of pieces that it lacks. With none, it has the tree from now on."""
        with _opened(self._file) as database:
            if lacking := _lacking(database, pages):
                return lacking
            pieces = (digest for file in _files(database, pages) for digest in file.pieces)
            if lacking := _lacking(database, dict.fromkeys(pieces)):
                return lacking
            database.execute("INSERT OR REPLACE INTO trees VALUES (?, ?)", [name, " ".join(pages)])
            return []

    def tree(self, name: str) -> "ShelvedTree | None":
        with _opened(self._file) as database:
            found = database.execute("SELECT pages FROM trees WHERE name = ?", [name]).fetchone()
        return _tree(self._file, name, found[0]) if found else None


class ShelvedTree:
    def __init__(self, file: Path, name: str, pages: str) -> None:
        self._file, self.id, self._pages = file, name, pages

    @cached_property
    def _files(self) -> dict[str, File]:
        with _opened(self._file) as database:
            return {os.fsdecode(file.path): file for file in _files(database, self._pages.split())}

    @property
    def paths(self) -> Collection[str]:
        return self._files.keys()

    def mode(self, path: str) -> Mode:
        return self._files[path].mode

    def size(self, path: str) -> int:
        return self._files[path].size

    def read(self, path: str) -> bytes:
        return dict(self.read_many([path]))[path]

    def read_many(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        with _opened(self._file) as database:
            for path in paths:
                yield path, b"".join(_piece(database, one) for one in self._files[path].pieces)

    def containing(self, words: Sequence[str]) -> list[str]:
        return MemoryTree(dict(self.read_many(self.paths))).containing(words)


_tree = lru_cache(4)(ShelvedTree)


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(file, timeout=60, check_same_thread=False)) as database:
            database.executescript(_SCHEMA)
            with database:
                yield database
    except sqlite3.Error as error:
        raise SandboxError(f"The runner cannot use {file}: {error}.") from error


def _lacking(database: sqlite3.Connection, digests: Iterable[str]) -> list[str]:
    find = "SELECT 1 FROM pieces WHERE digest = ?"
    lacking = (one for one in digests if not database.execute(find, [one]).fetchone())
    return list(islice(lacking, _ASKED_AT_ONCE))


def _piece(database: sqlite3.Connection, digest: str) -> bytes:
    found = database.execute("SELECT content FROM pieces WHERE digest = ?", [digest]).fetchone()
    if found is None:
        raise SandboxError("The runner's copy of the tree was deleted during the job.")
    return bytes(found[0])


def _files(database: sqlite3.Connection, pages: Iterable[str]) -> Iterator[File]:
    return (file for page in pages for file in files_on(_piece(database, page)))
