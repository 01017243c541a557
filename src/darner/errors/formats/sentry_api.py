"""Events as the REST API of Sentry or GlitchTip returns them."""

from darner.errors.formats.sentry import sentry_event
from darner.errors.formats.values import Record, as_list, as_number, as_record, as_records, as_text
from darner.records.event import Event


def is_api_event(record: Record) -> bool:
    return "eventID" in record or any(
        "type" in entry and "data" in entry for entry in as_records(record.get("entries"))
    )


def api_event(record: Record) -> Event | None:
    """Puts the event back in the shape that an SDK sent, and reads that."""
    entries = {
        as_text(entry.get("type")): as_record(entry.get("data"))
        for entry in as_records(record.get("entries"))
    }
    tags = {as_text(tag.get("key")): tag.get("value") for tag in as_records(record.get("tags"))}
    request = entries.get("request", {})
    return sentry_event(
        {
            "event_id": record.get("eventID"),
            "timestamp": record.get("dateCreated"),
            "type": record.get("type"),
            "platform": record.get("platform"),
            "release": as_record(record.get("release")).get("version") or tags.get("release"),
            "environment": tags.get("environment"),
            "exception": _holders(entries.get("exception", {})),
            "threads": _holders(entries.get("threads", {})),
            "stacktrace": _stack(entries.get("stacktrace", {})),
            "logentry": entries.get("message"),
            "message": record.get("message")
            or ("exception" not in entries and record.get("title"))
            or None,
            "request": {**request, "query_string": request.get("query")},
            "breadcrumbs": entries.get("breadcrumbs"),
            "debug_meta": entries.get("debugmeta"),
        }
    )


def _holders(entry: Record) -> list[Record]:
    return [
        {**holder, "stacktrace": _stack(as_record(holder.get("stacktrace")))}
        for holder in as_records(entry.get("values"))
    ]


def _stack(stack: Record) -> Record | None:
    return (
        {"frames": [_frame(frame) for frame in as_records(stack.get("frames"))]} if stack else None
    )


def _frame(frame: Record) -> Record:
    line = as_number(frame.get("lineNo")) or 0
    pairs = (pair for pair in map(as_list, as_list(frame.get("context"))) if len(pair) == 2)
    context = {as_number(number) or 0: text for number, text in pairs}
    return {
        **frame,
        "abs_path": frame.get("absPath"),
        "lineno": line or None,
        "colno": frame.get("colNo"),
        "in_app": frame.get("inApp"),
        "context_line": context.get(line),
        "pre_context": [text for number, text in context.items() if number < line],
        "post_context": [text for number, text in context.items() if number > line],
    }
