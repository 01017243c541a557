"""Records of JSON loggers, and of collectors that wrap each line of text in JSON."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from darner.errors.formats.values import (
    Record,
    as_list,
    as_number,
    as_record,
    as_records,
    as_text,
    as_time,
)
from darner.errors.logs.levels import is_error_level
from darner.errors.logs.scanner import first_trace, with_message
from darner.errors.traces.python import HEADER
from darner.records.event import Event, Frame, Raised

_LEVELS = ("level_name", "levelname", "level", "severity", "log.level", "@l", "lvl", "levelno")
_MESSAGES = ("msg", "message", "event", "@m", "@mt", "Message", "body", "errorMessage")
_TIMES = (
    "time",
    "timestamp",
    "@timestamp",
    "@t",
    "ts",
    "asctime",
    "datetime",
    "__REALTIME_TIMESTAMP",
)
_ERRORS = ("err", "error", "exception", "exc")
# Docker and Fluent Bit, journald, Google Cloud, Loki, CloudWatch, `go test -json`
_CARRIERS = ("log", "MESSAGE", "textPayload", "line", "@message", "Output")
_WRITERS = ("stream", "_PID", "logStreamName", "@logStream", "container_id", "logName")
_PAYLOADS = ("jsonPayload", "record", "_source", "fields")
_DOCKER_LINE_BYTES = 16384
_MAX_DEPTH = 4
_PHP_PLACE = re.compile(r"(.+):(\d{1,9})$")


@dataclass(frozen=True)
class CarriedLine:
    writer: str
    text: str
    time: str
    unfinished: bool


def _first(record: Record, names: tuple[str, ...]) -> Any:
    for name in names:
        if (value := record.get(name)) is not None:
            return value
    return None


def carried_line(record: object) -> CarriedLine | None:
    """The line of text in a record that only wraps one."""
    fields = as_record(record)
    text = _first(fields, _CARRIERS)
    if _first(fields, _MESSAGES) is not None:
        bare = fields.keys() <= {"message", "ingestionTime", "eventId", *_TIMES, *_WRITERS}
        text = fields.get("message") if bare else None
    if not isinstance(text, str):
        return None
    # Docker splits a long line, and ends only the last part with a newline.
    split = not text.endswith("\n") and len(text.encode(errors="replace")) == _DOCKER_LINE_BYTES
    writer = " ".join([str(fields[name]) for name in _WRITERS if name in fields])
    return CarriedLine(writer, text, str(_first(fields, _TIMES) or ""), split)


def is_log_record(record: Record) -> bool:
    return _first(record, (*_LEVELS, *_MESSAGES, *_CARRIERS, *_PAYLOADS)) is not None


def log_event(record: Record) -> Event | None:
    """The event in a record that holds a trace, or whose level is an error's."""
    fields = {**record, **as_record(_first(record, _PAYLOADS))}
    message = as_text(_first(fields, _MESSAGES)) or ""
    event = _structured(fields) or next(filter(None, map(first_trace, _texts(fields))), None)
    if event:
        event = with_message(_named(event, fields), message.partition("\n")[0])
    elif _is_error(fields):
        error = _first(fields, _ERRORS)
        reason = error if isinstance(error, str) else as_text(as_record(error).get("message"))
        event = Event(message=": ".join(dict.fromkeys(filter(None, [message, reason]))))
    return event and replace(event, time=_time(fields))


def _time(fields: Record) -> float | None:
    time = _first(fields, _TIMES)
    return as_time(as_record(time).get("timestamp", time))  # loguru nests it


def _is_error(fields: Record) -> bool:
    level = _first(fields, _LEVELS) or as_record(fields.get("log")).get("level")
    rank = as_number(level)
    if rank is None:
        return is_error_level(as_text(as_record(level).get("name", level)) or "")
    # Errors start at 40 in Python, at 50 in pino and Bunyan, and at 400 in Monolog.
    return rank >= 400 or (40 if "levelno" in fields else 50) <= rank < 100


def _texts(value: Any, depth: int = 0) -> Iterator[str]:
    """Every text of several lines, since loggers keep the trace under many names."""
    if isinstance(value, str):
        yield from [value] if "\n" in value else []
    elif isinstance(value, list) and all(isinstance(item, str) for item in value):
        # AWS Lambda lists a Python traceback's frames without its first line.
        headless = value and value[0].startswith('  File "')
        yield from _texts("\n".join([HEADER, *value] if headless else value))
    elif isinstance(value, dict | list) and depth < _MAX_DEPTH:
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, dict | list) or (isinstance(item, str) and "\n" in item):
                yield from _texts(item, depth + 1)


def _named(event: Event, fields: Record) -> Event:
    """Some loggers keep an error's type and message apart from its frames."""
    if event.last.type:
        return event
    error = _first(fields, _ERRORS)
    kind = _first({**fields, **as_record(error)}, ("error.type", "error.kind", "errorType"))
    kind = kind or _first(as_record(error), ("type", "kind", "name", "class"))
    said = as_record(error).get("message", error) or _first(
        fields, ("error.message", "errorMessage")
    )
    last = replace(event.last, type=as_text(kind), message=as_text(said) or "")
    return replace(event, chain=(*event.chain[:-1], last))


def _structured(fields: Record) -> Event | None:
    """Traces kept as JSON, by structlog and Monolog. Both list the last raised first."""
    links = [
        _structlog_link(one) for one in as_records(fields.get("exception")) if "exc_type" in one
    ]
    thrown = as_record(as_record(fields.get("context")).get("exception"))
    while "class" in thrown:
        links.append(_monolog_link(thrown))
        thrown = as_record(thrown.get("previous"))
    return Event(tuple(reversed(links))) if links else None


def _structlog_link(link: Record) -> Raised:
    frames = (
        Frame(
            as_text(frame.get("filename")) or "",
            as_number(frame.get("lineno")),
            as_text(frame.get("name")),
            variables=as_record(frame.get("locals")),
        )
        for frame in as_records(link.get("frames"))
    )
    return Raised(as_text(link["exc_type"]), as_text(link.get("exc_value")) or "", tuple(frames))


def _monolog_link(link: Record) -> Raised:
    places = [link.get("file"), *as_list(link.get("trace"))]
    found = filter(None, (_PHP_PLACE.match(as_text(place) or "") for place in reversed(places)))
    frames = tuple(Frame(place[1], int(place[2])) for place in found)
    return Raised(as_text(link["class"]), as_text(link.get("message")) or "", frames)
