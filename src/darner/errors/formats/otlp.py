"""OpenTelemetry's logs and traces, as JSON or protobuf."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from darner.errors.flaw import Unreadable
from darner.errors.formats.values import Record, as_number, as_record, as_records, as_text, as_time
from darner.errors.logs.levels import is_error_level
from darner.errors.logs.scanner import first_trace, with_message
from darner.records.event import Event, Raised

_FIRST_ERROR_SEVERITY = 17
_TRACE_ID_BYTES = 16
_MAX_SPAN_DEPTH = 50
_REQUEST_FIELDS = {
    "method": ("http.request.method", "http.method"),
    "url": ("url.full", "http.url", "url.path", "http.target"),
    "query": ("url.query",),
}


def is_otlp(record: Record) -> bool:
    return "resourceSpans" in record or "resourceLogs" in record


def decode_protobuf(body: bytes) -> Record:
    """A request in the shape of OTLP's JSON. Only a span's id tells traces from logs."""
    from google.protobuf.json_format import MessageToDict
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    try:
        traces = TracesData.FromString(body)
        scopes = (scope for resource in traces.resource_spans for scope in resource.scope_spans)
        if any(len(span.trace_id) == _TRACE_ID_BYTES for scope in scopes for span in scope.spans):
            return MessageToDict(traces, use_integers_for_enums=True)
    except DecodeError:
        pass
    try:
        return MessageToDict(LogsData.FromString(body), use_integers_for_enums=True)
    except DecodeError:
        raise Unreadable(
            f"byte {len(body)}: the OTLP protobuf is cut short, or broken before"
        ) from None


def otlp_events(request: Record) -> Iterator[Event]:
    for resource in as_records(request.get("resourceLogs")):
        logs = _listed(resource, "scopeLogs", "logRecords")
        yield from _of_resource(filter(None, map(_log_event, logs)), resource)
    for resource in as_records(request.get("resourceSpans")):
        yield from _of_resource(_span_events(_listed(resource, "scopeSpans", "spans")), resource)


def _listed(resource: Record, scopes: str, items: str) -> list[Record]:
    return [
        one for scope in as_records(resource.get(scopes)) for one in as_records(scope.get(items))
    ]


def _of_resource(events: Iterator[Event], resource: Record) -> Iterator[Event]:
    about = _attributes(as_record(resource.get("resource")))
    environment = about.get("deployment.environment.name") or about.get("deployment.environment")
    for event in events:
        yield replace(event, release=about.get("service.version"), environment=environment)


def _attributes(holder: Record) -> dict[str | None, str | None]:
    pairs = as_records(holder.get("attributes"))
    return {as_text(pair.get("key")): _text(pair.get("value")) for pair in pairs}


def _text(any_value: Any) -> str | None:
    return as_text(next(iter(as_record(any_value).values()), None))


def _exception(attributes: dict[str | None, str | None]) -> Event | None:
    kind, message = attributes.get("exception.type"), attributes.get("exception.message")
    event = first_trace(attributes.get("exception.stacktrace") or "")
    if not event:
        return Event((Raised(kind, message or ""),)) if kind or message else None
    # Node's exporter gives an error's code as its type, so the trace's own is preferred.
    last = replace(event.last, type=event.last.type or kind, message=message or event.last.message)
    return replace(event, chain=(*event.chain[:-1], last))


def _log_event(log: Record) -> Event | None:
    body = _text(log.get("body")) or ""
    level = as_text(log.get("severityNumber")) or ""
    names = (level.removeprefix("SEVERITY_NUMBER_"), as_text(log.get("severityText")) or "")
    if event := _exception(_attributes(log)) or first_trace(body):
        event = with_message(event, body.partition("\n")[0])
    elif (as_number(level) or 0) >= _FIRST_ERROR_SEVERITY or any(map(is_error_level, names)):
        event = Event(message=body)
    time = as_time(log.get("timeUnixNano")) or as_time(log.get("observedTimeUnixNano"))
    return event and replace(event, time=time)


def _span_events(spans: list[Record]) -> Iterator[Event]:
    """An exception is recorded on every span that it passes, and counts on the innermost."""
    by_id = {_span_id(span, "spanId"): span for span in spans}
    recorded = [(span, event) for span in spans for event in _recorded(span)]
    passed_through = set()
    requests = []
    for span, event in recorded:
        lineage = list(_lineage(span, by_id))
        passed_through |= {(id(outer), *_sameness(event)) for outer in lineage[1:]}
        requests.append(next(filter(None, map(_request, lineage)), {}))
    for (span, event), request in zip(recorded, requests, strict=True):
        if (id(span), *_sameness(event)) not in passed_through:
            yield replace(event, request=request)


def _span_id(span: Record, field: str) -> tuple[str | None, str | None]:
    return as_text(span.get("traceId")), as_text(span.get(field))


def _lineage(span: Record, by_id: dict[tuple[str | None, str | None], Record]) -> Iterator[Record]:
    """A span and those around it. The limit also ends a loop of parents."""
    outer: Record | None = span
    for _ in range(_MAX_SPAN_DEPTH):
        if outer is None:
            return
        yield outer
        outer = by_id.get(_span_id(outer, "parentSpanId")) if outer.get("parentSpanId") else None
        outer = None if outer is span else outer


def _sameness(event: Event) -> tuple[str | None, str]:
    return event.last.type, event.last.message


def _recorded(span: Record) -> Iterator[Event]:
    for note in as_records(span.get("events")):
        if note.get("name") == "exception" and (event := _exception(_attributes(note))):
            yield replace(event, time=as_time(note.get("timeUnixNano")))


def _request(span: Record) -> Record:
    attributes = _attributes(span)
    found = (
        (field, attributes.get(key))
        for field, keys in _REQUEST_FIELDS.items()
        for key in keys[::-1]
    )
    return {field: value for field, value in found if value}
