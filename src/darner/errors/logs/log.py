"""Reads a log in which several processes, text and JSON may all be mixed."""

import re
from collections.abc import Iterable, Iterator

from darner.errors.flaw import Flaw, Unreadable
from darner.errors.formats.log_records import carried_line
from darner.errors.formats.records import record_events
from darner.errors.formats.values import Record, decode_json
from darner.errors.frames import culprit
from darner.errors.logs.indented_json import IndentedJson
from darner.errors.logs.scanner import Scanner
from darner.errors.logs.wrappers import unfold, unwrap, without_colour
from darner.errors.traces.trace import Reader
from darner.records.event import Event

_JSON_OBJECT = re.compile(r'\s*+\{\s*+"')
_MAX_WRITERS = 500
_MAX_NESTING = 3
_MAX_JOINED = 2**22


class Log:
    """Keeps each process's lines apart, so that traces survive interleaving."""

    def __init__(self, readers: tuple[Reader, ...]) -> None:
        self._readers = readers
        self._writers: dict[str, tuple[IndentedJson, Scanner]] = {}
        self._unfinished: dict[str, str] = {}

    def add_text(self, first_number: int, text: str) -> Iterator[Event | Flaw]:
        for number, line in enumerate(without_colour(text).split("\n"), first_number):
            yield from self._add_line(number, line)

    def add_record(
        self, number: int, record: object, writer: str = "", depth: int = 0
    ) -> Iterator[Event | Flaw]:
        carried = carried_line(record) if depth < _MAX_NESTING else None
        if not carried:
            yield from record_events(record, f"line {number}")
            return
        writer += carried.writer
        text = self._unfinished.pop(writer, "") + carried.text
        if carried.unfinished and len(text) < _MAX_JOINED:
            self._unfinished[writer] = text
            return
        for line in without_colour(text).splitlines():
            yield from self._add_line(number, line, writer, carried.time, depth + 1)

    def finish(self) -> Iterator[Event | Flaw]:
        while self._writers:
            yield from self._close_oldest()

    def _close_oldest(self) -> Iterator[Event | Flaw]:
        blocks, scanner = self._writers.pop(next(iter(self._writers)))
        yield from _scanned(blocks.finish(), scanner, "")
        yield from scanner.finish()

    def _add_line(
        self, number: int, wrapped: str, outer: str = "", wrapping: str = "", depth: int = 0
    ) -> Iterator[Event | Flaw]:
        writer, line = unwrap(wrapped)
        writer = outer + writer
        wrapping += wrapped[: len(wrapped) - len(line)]
        if "{" in line and _JSON_OBJECT.match(line):
            try:
                record = decode_json(line)
            except Unreadable as error:
                # Its trace may still be whole, so the line is also read as text.
                yield Flaw(f"line {number}", str(error))
            else:
                yield from self.add_record(number, record, writer, depth)
                return
        if writer not in self._writers:
            self._writers[writer] = IndentedJson(), Scanner(self._readers)
        # Put last, so that the process silent for longest is the first to be closed.
        blocks, scanner = self._writers[writer] = self._writers.pop(writer)
        yield from _scanned(blocks.add(number, line), scanner, wrapping)
        if len(self._writers) > _MAX_WRITERS:
            yield from self._close_oldest()


def _scanned(
    parts: Iterable[tuple[int, str | Record | Flaw]], scanner: Scanner, wrapping: str
) -> Iterator[Event | Flaw]:
    for number, part in parts:
        if isinstance(part, str):
            for line in unfold(part):
                yield from scanner.add(number, line, wrapping)
        elif isinstance(part, Flaw):
            yield part
        else:
            yield from record_events(part, f"line {number}")


def one_failed_build(items: Iterable[Event | Flaw]) -> Iterator[Event | Flaw]:
    """A build's first error stands for the later ones, and for its tools' own traces and logs."""
    failed = False
    for item in items:
        if isinstance(item, Flaw) or not failed or (item.is_exception and culprit(item)):
            yield item
        failed = failed or (isinstance(item, Event) and item.source == "build")
