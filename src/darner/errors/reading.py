"""Turns whatever a person has at hand into events."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from darner.errors.flaw import Flaw, Unreadable
from darner.errors.formats.documents import documents, is_document
from darner.errors.formats.envelope import envelope_events, is_envelope
from darner.errors.formats.otlp import decode_protobuf, otlp_events
from darner.errors.formats.records import is_known
from darner.errors.logs.log import Log, one_failed_build
from darner.errors.logs.scanner import ALL_READERS, TRACE_READERS
from darner.errors.logs.sieve import sift
from darner.errors.streams import Content
from darner.records.event import Event

# Logs have no limit. These formats are held in memory whole.
MAX_DOCUMENT_MB = 200
# Field 1 and its length, then field 1 or 2 of that.
_PROTOBUF = re.compile(
    rb"\n[\x80-\xff]{0,4}[\x00-\x7f][\n\x12].{0,2000}?[\x01-\x06\x12]", re.DOTALL
)
_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x1a]")
_KINDS = "a log, a Sentry event or envelope, or OTLP"


def events_in_text(text: str) -> list[Event]:
    """Every stack trace in a text."""
    log = Log(TRACE_READERS)
    found = [*log.add_text(1, re.sub(r"\r\n?", "\n", text)), *log.finish()]
    return [item for item in found if isinstance(item, Event) and item.chain]


def read_events(stream: BinaryIO) -> Iterator[Event | Flaw]:
    """The events in a file of any format. Raises Unreadable when no part of it can be read."""
    content = Content(stream)
    if is_envelope(content.head):
        yield from _unless_only_flaws(envelope_events(_whole(content)))
    elif _PROTOBUF.match(content.head):
        yield from otlp_events(decode_protobuf(_whole(content)))
    elif _is_binary(content.head[:4000]):
        raise Unreadable(f"byte 0: this is binary data, and not {_KINDS}")
    elif not content.head and content.flaws:
        raise Unreadable(str(content.flaws[0]))
    else:
        yield from one_failed_build(_text_events(content))
    yield from content.flaws


def _is_binary(head: bytes) -> bool:
    # A log that was rotated in place starts with zeros.
    head = head.lstrip(b"\0")
    return len(_CONTROL.findall(head)) + head.count(0) > max(len(head) // 20, 2)


def _too_large() -> Unreadable:
    return Unreadable(f"byte {MAX_DOCUMENT_MB * 2**20}: only a log may exceed {MAX_DOCUMENT_MB} MB")


def _whole(content: Content) -> bytes:
    body = content.whole(MAX_DOCUMENT_MB)
    if body is None:
        raise _too_large()
    return body


def _text_events(content: Content) -> Iterator[Event | Flaw]:
    log = Log(ALL_READERS)
    chunks = content.lines()
    head = [next(chunks), next(chunks, "")]
    if is_document("".join(head)):
        yield from _document_events(_joined(chain(head, chunks)), log)
    else:
        # The start is read in full, so that every flaw of a small file is reported.
        yield from log.add_text(1, head[0])
        offset = head[0].count("\n")
        for number, text in sift(chain(head[1:], chunks)):
            yield from log.add_text(offset + number, text)
    yield from log.finish()


def _joined(chunks: Iterable[str]) -> str:
    kept, size = [], 0
    for chunk in chunks:
        kept.append(chunk)
        if (size := size + len(chunk)) > MAX_DOCUMENT_MB * 2**20:
            raise _too_large()
    return "".join(kept)


def _document_events(text: str, log: Log) -> Iterator[Event | Flaw]:
    understood = False
    flaws = []
    for number, part in documents(text):
        if isinstance(part, Flaw):
            flaws.append(part)
        elif isinstance(part, str):
            understood = understood or bool(part)
            yield from log.add_text(number, part)
        elif is_known(part):
            items = list(log.add_record(number, part))
            flaws += [item for item in items if isinstance(item, Flaw)]
            yield from (item for item in items if isinstance(item, Event))
            understood = understood or not items or isinstance(items[0], Event)
    if not understood:
        raise Unreadable(str(flaws[0]) if flaws else f"line 1: this is JSON, but not {_KINDS}")
    yield from flaws


def _unless_only_flaws(items: Iterable[Event | Flaw]) -> list[Event | Flaw]:
    found = list(items)
    if found and all(isinstance(item, Flaw) for item in found):
        raise Unreadable(str(found[0]))
    return found
