"""Cuts a pipe at its pauses, since a reader of logs looks far ahead before it reports."""

import io
import os
import select
import stat
import time
from collections.abc import Iterator
from typing import Any, BinaryIO

# A trace's lines come together. The longer a burst has lasted, the shorter the pause that ends it.
_PAUSE_SECONDS = 0.5
_LONG_SECONDS = 3
_PAUSE_WHEN_LONG = 0.02
_VERY_LONG_SECONDS = 10
_PAUSE_WHEN_VERY_LONG = 0.001
_HEAD_BYTES = 64


def bursts(stream: BinaryIO) -> Iterator[BinaryIO]:
    """A file is one burst. Read each to its end before asking for the next."""
    if stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
        yield stream
        return
    while not (burst := _Burst(stream.fileno())).is_last:
        yield io.BufferedReader(burst)
        if burst.is_last:
            return


class _Burst(io.RawIOBase):
    def __init__(self, pipe: int) -> None:
        self._pipe = pipe
        self._unread = os.read(pipe, _HEAD_BYTES)
        self._began = time.monotonic()
        self.is_last = self._ended = not self._unread
        # Compressed, binary and UTF-16 data cannot be read from the middle.
        self._is_text = not self._unread.startswith((b"\x1f\x8b", b"\xff\xfe", b"\xfe\xff"))
        self._at_line_end = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._unread and not self._ended:
            if self._at_line_end and not select.select([self._pipe], [], [], self._pause())[0]:
                self._ended = True
            else:
                self._unread = os.read(self._pipe, len(buffer))
                self.is_last = self._ended = not self._unread
        data, self._unread = self._unread[: len(buffer)], self._unread[len(buffer) :]
        self._at_line_end = self._is_text and data.endswith(b"\n")
        buffer[: len(data)] = data
        return len(data)

    def _pause(self) -> float:
        lasted = time.monotonic() - self._began
        if lasted < _LONG_SECONDS:
            return _PAUSE_SECONDS
        return _PAUSE_WHEN_LONG if lasted < _VERY_LONG_SECONDS else _PAUSE_WHEN_VERY_LONG
