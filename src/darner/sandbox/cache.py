"""The folders that sandboxes work in, shared between processes through locks.

A folder is locked while it is used: shared for a finished environment, alone for the rest.
The kernel drops a dead process's locks, so an unlocked, unfinished folder is litter.
"""

import asyncio
import fcntl
import os
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from darner.sandbox.files import remove, write_atomically
from darner.sandbox.finishing import in_thread

_FINISHED = "finished"
"""Written last. It holds the size in bytes, and its time is that of the last use."""

_RETRY_SECONDS = 0.05


@dataclass(frozen=True)
class Cache:
    """A run holds no lock while its model thinks, so whatever was used lately is kept too."""

    folder: Path
    max_bytes: int = 20 * 2**30
    keep_seconds: float = 3600

    def create(self) -> "Cache":
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self

    @asynccontextmanager
    async def environment(self, key: str) -> AsyncIterator[Path]:
        """A finished environment to use, or else an empty folder that the caller alone may fill."""
        folder = self.folder / "environments" / key
        while True:
            finished = is_finished(folder)
            with self._claim(folder, shared=finished) as locked:
                if locked and finished and is_finished(folder):
                    (folder / _FINISHED).touch()
                    yield folder
                    return
                if locked and not finished and not is_finished(folder):
                    try:
                        await in_thread(remove, *folder.iterdir())
                        yield folder
                    finally:
                        if not is_finished(folder):
                            await in_thread(remove, folder)
                    return
            await asyncio.sleep(_RETRY_SECONDS)

    @asynccontextmanager
    async def scratch(self) -> AsyncIterator[Path]:
        while True:
            folder = self.folder / "scratch" / uuid4().hex
            with self._claim(folder, shared=False) as locked:
                if locked:
                    try:
                        yield folder
                    finally:
                        await in_thread(remove, folder)
                    return

    @contextmanager
    def _claim(self, folder: Path, *, shared: bool) -> Iterator[bool]:
        self.create()
        with suppress(FileExistsError):
            folder.mkdir(parents=True)
        with _lock(folder, shared=shared) as locked:
            yield locked

    def tidy(self) -> None:
        """Remove litter, then the least recently used environments beyond the bound."""
        uses = []
        for folder in [*self.folder.glob("scratch/*"), *self.folder.glob("environments/*")]:
            try:
                uses.append((_last_use(folder), size_of(folder), folder))
            except FileNotFoundError:
                self._evict(folder)
        total = sum(size for _, size, _ in uses)
        for _, size, folder in sorted(uses):
            if total > self.max_bytes and self._evict(folder):
                total -= size

    def _evict(self, folder: Path) -> bool:
        with _lock(folder, shared=False) as locked:
            if not locked:
                return False
            if is_finished(folder) and time.time() - _last_use(folder) < self.keep_seconds:
                return False
            (folder / _FINISHED).unlink(missing_ok=True)
            remove(folder)
            return True


def finish(folder: Path, size_bytes: int) -> None:
    write_atomically(folder / _FINISHED, str(size_bytes).encode())


def is_finished(folder: Path) -> bool:
    return (folder / _FINISHED).exists()


def size_of(folder: Path) -> int:
    return int((folder / _FINISHED).read_bytes())


def _last_use(folder: Path) -> float:
    return (folder / _FINISHED).stat().st_mtime


@contextmanager
def _lock(folder: Path, *, shared: bool) -> Iterator[bool]:
    """Whether the lock was free, and the folder is still the one that was locked."""
    descriptor, locked = None, False
    try:
        with suppress(BlockingIOError, FileNotFoundError):
            descriptor = os.open(folder, os.O_RDONLY)
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
            locked = os.path.samestat(os.fstat(descriptor), folder.stat())
        yield locked
    finally:
        if descriptor is not None:
            os.close(descriptor)
