"""Tells which format a JSON value is in, and reads it."""

from collections.abc import Iterator

from darner.errors.flaw import Flaw, Unreadable
from darner.errors.formats.log_records import is_log_record, log_event
from darner.errors.formats.otlp import is_otlp, otlp_events
from darner.errors.formats.sentry import is_sentry_event, sentry_event
from darner.errors.formats.sentry_api import api_event, is_api_event
from darner.errors.formats.values import Record, as_record
from darner.records.event import Event


def is_known(record: Record) -> bool:
    record = _payload(record)
    return any(test(record) for test in (is_otlp, is_api_event, is_sentry_event, is_log_record))


def record_events(value: object, place: str) -> Iterator[Event | Flaw]:
    record = _payload(as_record(value))
    try:
        if is_otlp(record):
            yield from otlp_events(record)
        elif is_api_event(record):
            yield from filter(None, [api_event(record)])
        elif is_sentry_event(record):
            yield from filter(None, [sentry_event(record)])
        else:
            yield from filter(None, [log_event(record)])
    except Unreadable as error:
        yield Flaw(place, str(error))


def _payload(record: Record) -> Record:
    """Sentry's webhooks carry the event inside a notice."""
    data = as_record(record.get("data")) if "action" in record else {}
    return as_record(data.get("event") or data.get("error")) or record
