"""Sentry's envelopes: a header, then items that each have a header and a payload."""

import re
from collections.abc import Iterator
from dataclasses import replace

from darner.errors.flaw import Flaw, Unreadable
from darner.errors.formats.sentry import decode_event
from darner.errors.formats.values import (
    Record,
    as_number,
    as_record,
    as_records,
    as_text,
    as_time,
    decode_json,
)
from darner.errors.logs.levels import is_error_level
from darner.records.event import Event

_HEADER_FIELDS = frozenset({"event_id", "sent_at", "dsn", "sdk", "trace"})
_NEXT_LINE = re.compile(rb"\s*+([^\r\n]+)(?:\r?\n|\r)?")
_ITEM_END = re.compile(rb"[\r\n]|\Z")


def _record(line: bytes) -> Record | None:
    try:
        value = decode_json(line)
    except Unreadable:
        return None
    return value if isinstance(value, dict) else None


def is_envelope(head: bytes) -> bool:
    first = _NEXT_LINE.match(head)
    header = _record(first[1]) if first else None
    if not first or header is None:
        return False
    second = _NEXT_LINE.match(head, first.end())
    item = (_record(second[1]) if second else None) or {}
    if "type" in item and "type" not in header and not header.keys() & {"level", "message", "msg"}:
        return bool(header.keys() & _HEADER_FIELDS) or not header
    return bool(header) and header.keys() <= _HEADER_FIELDS


def envelope_events(body: bytes) -> Iterator[Event | Flaw]:
    """Also reads envelopes saved one after another. Items of other types are skipped."""
    position, count = 0, 0
    event_id = None
    while line := _NEXT_LINE.match(body, position):
        header, position = _record(line[1]), line.end()
        if header is None:
            yield Flaw(f"byte {line.start(1)}", "an item's header is cut short or is not JSON")
        elif "type" not in header:
            event_id = as_text(header.get("event_id"))
        else:
            count += 1
            payload, position = _payload(body, position, header)
            try:
                for event in _item_events(header, payload):
                    yield event if event.id else replace(event, id=event_id)
            except Unreadable as error:
                yield Flaw(f"item {count} at byte {line.start(1)}", str(error))


def _payload(body: bytes, start: int, header: Record) -> tuple[bytes, int]:
    """A length that does not end at a line's end is wrong, as after someone edits the file."""
    end = start + max(as_number(header.get("length")) or 0, 0)
    if header.get("length") is not None:
        is_json = header["type"] in ("event", "log")
        if _ITEM_END.match(body, min(end, len(body))) and not is_json:
            return body[start:end], min(end, len(body))
        if end <= len(body) and _ITEM_END.match(body, end) and body[start:end].endswith(b"}"):
            return body[start:end], end
    line = _NEXT_LINE.match(body, start)
    return (line[1], line.end()) if line else (b"", len(body))


def _item_events(header: Record, payload: bytes) -> Iterator[Event]:
    if header["type"] == "event":
        yield from filter(None, [decode_event(payload)])
    elif header["type"] == "log":
        for log in as_records(as_record(decode_json(payload)).get("items")):
            if is_error_level(as_text(log.get("level")) or ""):
                yield Event(
                    message=as_text(log.get("body")) or "", time=as_time(log.get("timestamp"))
                )
    elif len(payload) < (length := as_number(header.get("length")) or 0) and payload[-1:] != b"}":
        raise Unreadable(f"it is cut short, at {len(payload)} of its {length} bytes")
