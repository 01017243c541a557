"""Measures a running box from outside, where its code cannot interfere."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil

from darner.sandbox.engine import MB, Box
from darner.sandbox.interface import Limit

# The shells that carry darner's commands into the box, and the bridge to the proxy.
_OWN_PROCESSES = 6
_SECONDS_BETWEEN_WALKS = 5
_LOOKS_REMEMBERED = 20
_LONGEST_READ = 64 * 1024


class Watch:
    """Made once the box is ready, so that only what commands add to its folders counts."""

    def __init__(self, box: Box) -> None:
        self._limits = box.limits
        self._first = find_first_process(box.name)
        self._descendants = _Descendants(self._first)
        # bubblewrap keeps the writes of all overlays on one file system.
        self._in_memory = [*box.scratch, *(mount.target for mount in box.overlays[:1])]
        self._memory_at_start = self._bytes_in_memory()
        self._on_disk = [mount.source for mount in box.mounts if mount.writable]
        self._disk_at_start = _bytes_on_disk(self._on_disk) or 0
        self._next_walk = (time.monotonic() + _SECONDS_BETWEEN_WALKS, self._free_bytes())
        self._walked_bytes = 0

    def passed_limit(self) -> Limit | None:
        processes = list(self._descendants.now())
        if sum(_threads(one) for one in processes) > self._limits.processes + _OWN_PROCESSES:
            return "processes"
        # Resident sizes count shared pages many times over, but are far cheaper to read.
        allowed = self._limits.memory_mb * MB
        if all(sum(map(size, processes)) > allowed for size in (_resident, _proportional)):
            return "memory"
        return "disk" if self.disk_is_full() else None

    def disk_is_full(self) -> bool:
        room = self._limits.disk_mb * MB - (self._bytes_in_memory() - self._memory_at_start)
        due, free_then = self._next_walk
        suspected = self._walked_bytes + free_then - self._free_bytes() > room
        if self._on_disk and (suspected or time.monotonic() > due):
            found = _bytes_on_disk(self._on_disk)
            if found is None:
                return suspected
            self._walked_bytes = found - self._disk_at_start
            self._next_walk = (time.monotonic() + _SECONDS_BETWEEN_WALKS, self._free_bytes())
        return self._walked_bytes > room

    def kill(self) -> None:
        """The kernel ends every other process of the box along with the first."""
        with suppress(psutil.Error):
            if self._first:
                self._first.kill()

    def _free_bytes(self) -> int:
        return shutil.disk_usage(self._on_disk[0]).free if self._on_disk else 0

    def _bytes_in_memory(self) -> int:
        if self._first:
            with suppress(OSError):
                root = f"/proc/{self._first.pid}/root"
                return sum(shutil.disk_usage(root + folder).used for folder in self._in_memory)
        return 0


class _Descendants:
    """psutil's `children` reads every process of the machine each time. This reads the new ones."""

    def __init__(self, first: psutil.Process | None) -> None:
        self._first = first
        self._is_inside: dict[int, bool] = {}
        self._looks = count()

    def now(self) -> Iterator[psutil.Process]:
        if not self._first:
            return
        # A number can pass to another process between two looks.
        if next(self._looks) % _LOOKS_REMEMBERED == 0:
            self._is_inside.clear()
        pids = psutil.pids()
        self._is_inside = {pid: self._is_inside[pid] for pid in pids if pid in self._is_inside}
        self._is_inside |= {0: False, self._first.pid: True}
        for pid in pids:
            with suppress(OSError, IndexError, psutil.Error):
                if self._place(pid) and pid != self._first.pid:
                    yield psutil.Process(pid)

    def _place(self, pid: int) -> bool:
        """If an ancestor ends meanwhile, the process has a new parent by the next look."""
        line = set()
        while pid not in self._is_inside and pid not in line:
            line.add(pid)
            pid = _parent_of(pid)
        self._is_inside |= dict.fromkeys(line, is_inside := self._is_inside.get(pid, False))
        return is_inside


def _parent_of(pid: int) -> int:
    """It follows the program's name and state. psutil would read the file three times."""
    return int(_read(pid, "stat").rpartition(b")")[2].split()[1])


def _read(pid: int, name: str) -> bytes:
    """Every process of the machine is asked, and `open` takes three times the system calls."""
    descriptor = os.open(f"/proc/{pid}/{name}", os.O_RDONLY)
    try:
        return os.read(descriptor, _LONGEST_READ)
    finally:
        os.close(descriptor)


def find_first_process(name: str) -> psutil.Process | None:
    """Process 1 of the box with this name. None when it runs in a virtual machine."""
    for pid in reversed(psutil.pids()):
        with suppress(OSError, psutil.Error):
            if _read(pid, "cmdline").endswith(f"\0{name}\0".encode()):
                status = _read(pid, "status").splitlines()
                if any(line.startswith(b"NSpid:") and line.endswith(b"\t1") for line in status):
                    return psutil.Process(pid)
    return None


def _bytes_on_disk(folders: Sequence[Path]) -> int | None:
    """None when a locked folder hides its size. `du` is safe while links come and go."""
    if not folders:
        return 0
    env = {**os.environ, "LC_ALL": "C"}
    done = subprocess.run(["du", "-skc", *folders], capture_output=True, env=env)
    if b"Permission denied" in done.stderr or not done.stdout:
        return None
    return int(done.stdout.split()[-2]) * 1024


def _threads(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.num_threads()
    return 0


def _resident(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0


def _proportional(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_full_info().pss
    return _resident(process)
