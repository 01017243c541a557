"""Reading JSON from senders who bend its rules and its schemas."""

import json
from datetime import UTC, datetime
from typing import Any

import msgspec

from darner.errors.flaw import Unreadable

Record = dict[str, Any]
_FAR_FUTURE = 10**11
_MARKS = (b",", b"{", b"[", b"\n", b"\r", b"\\n", b"\\r", b"\\u000")


def is_crowded(content: bytes, most: int) -> bool:
    """Whether JSON has more values and lines than that, which cost far more than bytes do."""
    return len(content) > most and values_in(content) > most


def values_in(content: bytes) -> int:
    return sum(map(content.count, _MARKS))


def decode_json(content: str | bytes) -> Any:
    try:
        return msgspec.json.decode(content)
    except (ValueError, RecursionError):
        # Senders write NaN, half a surrogate pair or invalid UTF-8, all of which msgspec refuses.
        text = content.decode(errors="replace") if isinstance(content, bytes) else content
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise Unreadable(json_fault(error) + (f" on line {line}" if line > 1 else "")) from None


def json_fault(error: ValueError | RecursionError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "the JSON is nested too deeply, or holds an endless number"
    if error.msg.startswith("Unterminated") or not error.doc[error.pos : error.pos + 80].strip():
        return "the JSON is cut short"
    return f"the JSON is broken at column {error.colno} ({error.msg.removesuffix(' at')})"


def as_text(value: Any) -> str | None:
    if isinstance(value, str):
        return value or None
    return None if value is None else json.dumps(value, ensure_ascii=False)


def as_number(value: Any) -> int | None:
    if isinstance(value, str) and value.isdecimal() and len(value) < 20:
        return int(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if type(value) is int else None


def as_record(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_records(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_time(value: Any) -> float | None:
    """Seconds since 1970, from RFC 3339 text or a count of seconds, or of any finer unit."""
    seconds: Any = as_number(value) or value
    if isinstance(seconds, str):
        try:
            moment = datetime.fromisoformat(seconds)
            seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except ValueError:
            return None
    if type(seconds) not in (int, float) or not 0 < seconds < 2**64:
        return None
    while seconds > _FAR_FUTURE:
        seconds /= 1000
    return float(seconds)
