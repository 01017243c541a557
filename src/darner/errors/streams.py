"""From the bytes of a file to its text, a chunk at a time."""

import codecs
import io
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO

from darner.errors.flaw import Flaw

MAX_LINE_MB = 32
_CHUNK = 2**18
_MAX_LINE_CHUNKS = MAX_LINE_MB * 2**20 // _CHUNK
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Content:
    """A file as UTF-8 with no byte-order mark, unzipped. `head` is its start, not yet consumed.

    Reading never fails halfway: it ends early, and `flaws` says why.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self.flaws: list[Flaw] = []
        self._chunks = self._read(stream)
        self.head = next(self._chunks, b"")

    def _read(self, stream: BinaryIO) -> Iterator[bytes]:
        first = stream.read(_CHUNK)
        chunks = chain([first], iter(partial(stream.read, _CHUNK), b""))
        if first.startswith(b"\x1f\x8b"):
            chunks = self._unzipped(chunks)
            first = next(chunks, b"")
            chunks = chain([first], chunks)
        if first.startswith(_UTF_16):
            return (text.encode() for text in codecs.iterdecode(chunks, "utf-16", "replace"))
        return chain([next(chunks).removeprefix(codecs.BOM_UTF8)], chunks)

    def _unzipped(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        unzip, size = zlib.decompressobj(wbits=31), 0
        try:
            for chunk in chunks:
                while chunk:
                    unzip = zlib.decompressobj(wbits=31) if unzip.eof else unzip
                    plain = unzip.decompress(chunk, _CHUNK)
                    chunk = unzip.unused_data if unzip.eof else unzip.unconsumed_tail
                    size += len(plain)
                    yield plain
            yield unzip.flush()
        except zlib.error:
            pass
        if not unzip.eof:
            self.flaws.append(
                Flaw(f"byte {size} once unzipped", "the gzip data is cut short or broken")
            )

    def whole(self, max_mb: int) -> bytes | None:
        """None when there is more than the limit."""
        content = bytearray(self.head)
        for chunk in self._chunks:
            content += chunk
            if len(content) > max_mb * 2**20:
                return None
        return bytes(content)

    def lines(self) -> Iterator[str]:
        """Chunks of whole lines that end in `\\n`, whatever ended them in the file."""
        text = codecs.getincrementaldecoder("utf-8")("replace")
        decoder = io.IncrementalNewlineDecoder(text, translate=True)
        held: list[str] = []
        offset = 0
        for chunk in chain([self.head], self._chunks):
            complete, newline, rest = decoder.decode(chunk).rpartition("\n")
            if newline:
                yield "".join([*held, complete, newline])
                held = []
            if len(held) == _MAX_LINE_CHUNKS:
                cause = f"a line is longer than {MAX_LINE_MB} MB, and the rest of it is skipped"
                self.flaws.append(Flaw(f"byte {offset}", cause))
            held += [rest] if len(held) <= _MAX_LINE_CHUNKS else []
            offset += len(chunk)
        yield "".join([*held, decoder.decode(b"", final=True)])
