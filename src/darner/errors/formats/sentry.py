"""Events as Sentry's SDKs send them."""

import re
from typing import Any

import msgspec

from darner.errors.flaw import Unreadable
from darner.errors.formats.values import (
    Record,
    as_list,
    as_number,
    as_record,
    as_records,
    as_text,
    as_time,
    decode_json,
)
from darner.errors.logs.scanner import first_trace
from darner.records.event import Event, Frame, Raised

_EVENT_ID = re.compile(r"[0-9a-f]{32}")
MAX_BREADCRUMBS = 20
_BREADCRUMB_LENGTH = 200
_REQUEST_FIELDS = {
    "method": "method",
    "url": "url",
    "query_string": "query",
    "data": "body",
    "headers": "headers",
    "cookies": "cookies",
}


# These name only the fields that are used, so the rest is skipped without being built.
# Leaves are `Any` because one odd value must not lose the event.
class _Frame(msgspec.Struct, gc=False):
    abs_path: Any = None
    filename: Any = None
    function: Any = None
    module: Any = None
    lineno: Any = None
    colno: Any = None
    context_line: Any = None
    pre_context: Any = None
    post_context: Any = None
    vars: Any = None
    in_app: Any = None


class _Stack(msgspec.Struct, gc=False):
    frames: list[_Frame | None] | None = None


class _Holder(msgspec.Struct, gc=False):
    """An exception or a thread. Old SDKs send a lone one in place of `values`."""

    type: Any = None
    value: Any = None
    stacktrace: _Stack | None = None
    crashed: Any = None
    current: Any = None
    values: "list[_Holder | None] | None" = None


class _Event(msgspec.Struct, gc=False):
    event_id: Any = None
    timestamp: Any = None
    type: Any = None
    platform: Any = None
    release: Any = None
    environment: Any = None
    exception: _Holder | list[_Holder | None] | None = None
    threads: _Holder | list[_Holder | None] | None = None
    stacktrace: _Stack | None = None
    message: Any = None
    logentry: Any = None
    fingerprint: Any = None
    request: Any = None
    breadcrumbs: Any = None
    debug_meta: Any = None


def is_sentry_event(record: Record) -> bool:
    """Told from a log record, which may also have a `message` and an `exception`."""
    exception = record.get("exception")
    links = as_records(as_record(exception).get("values", exception))
    return (
        "logentry" in record
        or any("type" in link or "stacktrace" in link for link in links)
        or "frames" in as_record(as_record(exception).get("stacktrace"))
        or "formatted" in as_record(record.get("message"))
        or _EVENT_ID.fullmatch(as_text(record.get("event_id")) or "") is not None
        or ("sdk" in record and "platform" in record)
    )


def decode_event(payload: bytes) -> Event | None:
    """The event in a request's body or an envelope's item; None for a transaction."""
    try:
        return _event(msgspec.json.decode(payload, type=_Event))
    except (ValueError, RecursionError):
        return sentry_event(decode_json(payload))


def sentry_event(record: Record) -> Event | None:
    try:
        return _event(msgspec.convert(record, _Event))
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"the Sentry event is malformed ({error})") from None


def _event(sent: _Event) -> Event | None:
    if sent.type in ("transaction", "feedback", "replay_event"):
        return None
    entry = sent.logentry or sent.message
    template = as_text(as_record(entry).get("message"))
    message = _formatted(entry) if isinstance(entry, dict) else as_text(entry) or ""
    return Event(
        chain=_chain(sent, message),
        message=message,
        template=template,
        platform=as_text(sent.platform),
        release=as_text(sent.release),
        environment=as_text(sent.environment),
        request=_request(as_record(sent.request)),
        breadcrumbs=_breadcrumbs(sent.breadcrumbs),
        fingerprint=tuple(as_text(part) or "" for part in as_list(sent.fingerprint)),
        id=as_text(sent.event_id),
        time=as_time(sent.timestamp),
    )


def _formatted(entry: Record) -> str:
    if formatted := as_text(entry.get("formatted")):
        return formatted
    # Not the % operator, with which a sender could ask for a gigabyte of padding.
    values = [as_text(value) or "" for value in as_list(entry.get("params"))]
    first, *rest = (
        (as_text(entry.get("message")) or "").replace("%d", "%s").split("%s", len(values))
    )
    return first + "".join(value + text for value, text in zip(values, rest, strict=False))


def _listed(holders: _Holder | list[_Holder | None] | None) -> list[_Holder]:
    if isinstance(holders, _Holder):
        holders = [holders] if holders.values is None else holders.values
    return [holder for holder in holders or () if holder]


def _chain(sent: _Event, message: str) -> tuple[Raised, ...]:
    images = as_records(as_record(sent.debug_meta).get("images"))
    debug_ids = {as_text(item.get("code_file")): as_text(item.get("debug_id")) for item in images}
    chain = [
        Raised(as_text(link.type), as_text(link.value) or "", _frames(link.stacktrace, debug_ids))
        for link in _listed(sent.exception)
        if link.type or link.value or link.stacktrace
    ]
    if (
        "\n" in message
        and not any(link.type for link in chain)
        and (printed := first_trace(message))
    ):
        return printed.chain
    if chain and chain[-1].frames:
        return tuple(chain)
    threads = sorted(_listed(sent.threads), key=lambda one: (not one.crashed, not one.current))
    stack = sent.stacktrace or (threads[0].stacktrace if threads else None)
    if frames := _frames(stack, debug_ids):
        last = chain.pop() if chain else Raised(None, message)
        chain.append(Raised(last.type, last.message, frames))
    return tuple(chain)


def _frames(stack: _Stack | None, debug_ids: dict[str | None, str | None]) -> tuple[Frame, ...]:
    return tuple(_frame(sent, debug_ids) for sent in (stack and stack.frames) or () if sent)


def _frame(sent: _Frame, debug_ids: dict[str | None, str | None]) -> Frame:
    file = as_text(sent.abs_path or sent.filename) or ""
    return Frame(
        file=file,
        line=as_number(sent.lineno),
        function=None if sent.function == "?" else as_text(sent.function),
        column=as_number(sent.colno),
        code=(as_text(sent.context_line) or "").strip() or None,
        variables=as_record(sent.vars),
        before=_source_lines(sent.pre_context),
        after=_source_lines(sent.post_context),
        module=as_text(sent.module),
        in_app=sent.in_app if isinstance(sent.in_app, bool) else None,
        debug_id=debug_ids.get(file),
    )


def _source_lines(sent: Any) -> tuple[str, ...]:
    return tuple([line if type(line) is str else "" for line in as_list(sent)])


def _request(sent: Record) -> Record:
    request = {name: sent[key] for key, name in _REQUEST_FIELDS.items() if sent.get(key)}
    for name in ("headers", "cookies", "query"):
        pairs = [pair for pair in as_list(request.get(name)) if len(as_list(pair)) == 2]
        if pairs:
            merged: dict[str, list[Any]] = {}
            for key, value in pairs:
                merged.setdefault(str(key), []).append(value)
            request[name] = {
                key: all_[0] if len(all_) == 1 else all_ for key, all_ in merged.items()
            }
    return request


def _breadcrumbs(sent: Any) -> tuple[str, ...]:
    crumbs = as_records(as_record(sent).get("values", sent))[-MAX_BREADCRUMBS:]
    return tuple(filter(None, map(_breadcrumb, crumbs)))


def _breadcrumb(crumb: Record) -> str:
    data = as_record(crumb.get("data"))
    method = data.get("method") or data.get("http.method")
    status = data.get("status_code") or data.get("http.response.status_code")
    told = [crumb.get("message"), method, data.get("url") or data.get("to"), status]
    words = " ".join(filter(None, map(as_text, told))).split()
    text = " ".join(words)
    if len(text) > _BREADCRUMB_LENGTH:
        # Whole words only: half a secret would slip past redaction.
        text = text[:_BREADCRUMB_LENGTH].rpartition(" ")[0] + " …"
    category = as_text(crumb.get("category") or crumb.get("type"))
    return f"{category}: {text}" if category and text else text
