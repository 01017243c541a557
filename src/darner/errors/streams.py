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
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def _with_head(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = bytearray()
    for chunk in chunks:
        head += chunk
        if len(head) >= _CHUNK:
            break
    return bytes(head), chunks


class Content:
    """A file as UTF-8 with no byte-order mark, unzipped. `head` is its start.

    Reading never fails halfway: it ends early, and `flaws` says why.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self.flaws: list[Flaw] = []
        head, rest = _with_head(iter(partial(stream.read, _CHUNK), b""))
        if head.startswith(b"\x1f\x8b"):
            head, rest = _with_head(self._unzipped(chain([head], rest)))
        if head.startswith(_UTF_16):
            texts = codecs.iterdecode(chain([head], rest), "utf-16", "replace")
            head, rest = _with_head(text.encode() for text in texts)
        self.head, self._chunks = head.removeprefix(codecs.BOM_UTF8), rest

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
        offset = size = 0
        for chunk in chain([self.head], self._chunks):
            complete, newline, rest = decoder.decode(chunk).rpartition("\n")
            if newline:
                yield "".join([*held, complete, newline])
                held, size = [], 0
            if size <= MAX_LINE_MB * 2**20 < size + len(rest):
                cause = f"a line is longer than {MAX_LINE_MB} MB, and the rest of it is skipped"
                self.flaws.append(Flaw(f"byte {offset}", cause))
            held += [rest] if size <= MAX_LINE_MB * 2**20 else []
            offset, size = offset + len(chunk), size + len(rest)
        yield "".join([*held, decoder.decode(b"", final=True)])
