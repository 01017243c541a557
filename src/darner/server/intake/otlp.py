"""What OpenTelemetry's exporters send over HTTP, and the answers that they expect."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from darner.errors.arrivals import Arrival, arrival_of
from darner.errors.flaw import Unreadable
from darner.errors.formats.otlp import decode_protobuf, log_errors, span_errors
from darner.errors.formats.protobuf import Crowded, refuse_crowded
from darner.errors.formats.values import (
    Record,
    as_record,
    as_records,
    as_text,
    decode_json,
    is_crowded,
)
from darner.issues.events.ids import DerivedIds, digest
from darner.records.event import Event
from darner.records.problem import Problem
from darner.records.refusals import TooLarge
from darner.server.intake.spans import SpanIds

ROUTE = re.compile(r"/otlp/v1/(?P<signal>logs|traces)")
# What gRPC receivers take by default.
MAX_BYTES = 4 * 2**20
MAX_BROWSER_BYTES = 2**20
MAX_VALUES = 300_000
MAX_EVENTS = 10_000
JSON = b"application/json"
PROTOBUF = b"application/x-protobuf"
_SMALLER = "Send smaller batches."


def key_in_request(headers: Mapping[bytes, bytes]) -> set[str]:
    key = headers.get(b"x-darner-key", b"").strip()
    return {key.decode("latin-1")} if key else set()


def format_of(headers: Mapping[bytes, bytes]) -> bytes:
    return JSON if headers.get(b"content-type", b"").lower().startswith(JSON) else PROTOBUF


def read_body(
    signal: str, content_type: bytes, content: bytes, span_ids: SpanIds
) -> list[tuple[str | None, Arrival]]:
    """Each error, with the name of the service that it came from."""
    try:
        request = _decoded(signal, content_type, content)
    except Crowded:
        raise TooLarge(f"The body holds over {MAX_VALUES:,} values and lines.", _SMALLER) from None
    except Unreadable as error:
        raise Problem(f"Cannot read the body: {error}.", "Send it again, whole.") from None
    if not isinstance(request, dict):
        raise Problem("The body is not an OTLP request.", "Send logs or traces.")
    errors = _errors(request, hashlib.sha256(content).hexdigest(), span_ids)
    found = list(islice(errors, MAX_EVENTS + 1))
    if len(found) > MAX_EVENTS:
        raise TooLarge(f"The body holds over {MAX_EVENTS:,} errors.", _SMALLER)
    return [(service, arrival_of(event)) for service, event in found]


def _decoded(signal: str, content_type: bytes, content: bytes) -> object:
    if content_type == PROTOBUF:
        refuse_crowded(content, MAX_VALUES)
        is_healthy = signal == "traces" and _are_healthy_spans(content)
        return {} if is_healthy else decode_protobuf(content, MAX_VALUES)
    if is_crowded(content, MAX_VALUES):
        raise Crowded
    return decode_json(content)


def _are_healthy_spans(content: bytes) -> bool:
    """Nearly all are, and this check costs a small part of decoding them."""
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    if b"exception" in content:
        return False
    try:
        TracesData.FromString(content)
    except DecodeError:
        return False
    return True


def _errors(request: Record, body_id: str, span_ids: SpanIds) -> Iterator[tuple[str | None, Event]]:
    """OTLP gives an error no id, so one is made that a retry repeats."""
    log_ids, numbers = DerivedIds(), Counter[tuple[str, str]]()
    for group in as_records(request.get("resourceLogs")):
        service, origin = _service(group), digest(group.get("resource"))
        for span, event in log_errors(group):
            when = event.time or body_id, span.trace, span.id
            made = log_ids.next(origin, *when, event.message, *_what(event))
            yield service, replace(event, id=made)
    for group in as_records(request.get("resourceSpans")):
        origin = digest(service := _service(group))
        for span, event in span_errors(group):
            alike = digest(origin, span.trace or body_id, *_what(event))
            numbers[alike, span.id] += 1
            yield service, replace(event, id=span_ids.id_of(alike, span, numbers[alike, span.id]))


def _what(event: Event) -> tuple[str | None, str]:
    return event.last.type, event.last.message


def _service(group: Record) -> str | None:
    for pair in as_records(as_record(group.get("resource")).get("attributes")):
        if pair.get("key") == "service.name":
            return as_text(as_record(pair.get("value")).get("stringValue"))
    return None


def answer(signal: str, content_type: bytes, refused: int, reason: str) -> bytes:
    """Empty when all were taken, and else a partial success."""
    if not refused:
        return b"{}" if content_type == JSON else b""
    if content_type == JSON:
        counted = "rejectedLogRecords" if signal == "logs" else "rejectedSpans"
        return json.dumps({"partialSuccess": {counted: refused, "errorMessage": reason}}).encode()
    from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as service

    # The answer for traces has the same field numbers.
    partial = service.ExportLogsPartialSuccess(rejected_log_records=refused, error_message=reason)
    return service.ExportLogsServiceResponse(partial_success=partial).SerializeToString()
