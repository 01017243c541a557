"""Turns whatever a person has at hand into events."""

from collections.abc import Iterator
from typing import BinaryIO

from darner.errors.flaw import Flaw, Unreadable
from darner.errors.formats.sentry import decode_event
from darner.errors.logs.scanner import Scanner
from darner.records.event import Event


def events_in_text(text: str) -> list[Event]:
    """Every stack trace in a text."""
    scanner = Scanner()
    found = [item for line in text.splitlines() for item in scanner.add(0, line)]
    return [item for item in [*found, *scanner.finish()] if isinstance(item, Event) and item.chain]


def read_events(stream: BinaryIO) -> Iterator[Event | Flaw]:
    text = stream.read().decode("utf-8-sig", errors="replace")
    if not text.lstrip().startswith("{"):
        yield from events_in_text(text)
        return
    try:
        yield from filter(None, [decode_event(text.encode())])
    except Unreadable as error:
        yield Flaw("line 1", str(error))
