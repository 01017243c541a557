"""What comes back from a command, kept within bounds."""

import tarfile
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO

from darner.records.patch import is_inside_tree
from darner.sandbox.engine import MB

MAX_REPORT_BYTES = 32 * MB
MAX_ARCHIVE_BYTES = 64 * MB
MAX_REPORTS = 10_000

# Kept beyond each cut, so that a secret lying across the cut is still recognised.
_MARGIN_BYTES = 2**14


class Capture:
    """The head and the tail of a stream."""

    def __init__(self, head_bytes: int = MB, tail_bytes: int = 3 * MB) -> None:
        self._head_bytes = head_bytes
        self._tail_bytes = tail_bytes
        self._kept = bytearray()
        self.total_bytes = 0

    def add(self, chunk: bytes) -> None:
        self.total_bytes += len(chunk)
        self._kept += chunk
        if len(self._kept) > 2 * (self._head_bytes + self._tail_bytes + _MARGIN_BYTES):
            del self._kept[self._head_bytes + _MARGIN_BYTES : -self._tail_bytes - _MARGIN_BYTES]

    @property
    def head(self) -> bytes:
        return bytes(self._kept[: self._head_bytes])

    def text(self, hide: Callable[[bytes], bytes] = bytes) -> str:
        """`hide` must keep the length of what it is given."""
        kept = hide(bytes(self._kept))
        if (left_out := self.total_bytes - self._head_bytes - self._tail_bytes) > 0:
            gap = f"\n[{left_out} bytes left out]\n".encode()
            kept = kept[: self._head_bytes] + gap + kept[len(kept) - self._tail_bytes :]
        return kept.decode(errors="replace")


def read_reports(archive: bytes) -> dict[str, bytes]:
    """The plain files of tar archives, as far as they are whole. Nothing touches the disk."""
    reports = {}
    with (
        suppress(tarfile.TarError, ValueError, RecursionError),
        tarfile.open(fileobj=BytesIO(archive), mode="r:", ignore_zeros=True) as tar,
    ):
        for _, member in zip(range(MAX_REPORTS), tar, strict=False):
            name = member.name.removeprefix("./")
            content = archive[member.offset_data : member.offset_data + member.size]
            if member.isreg() and len(content) == member.size and is_inside_tree(name):
                reports[name] = content
    return reports
