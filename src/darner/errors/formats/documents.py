"""JSON that is not one record to a line: indented values, and lists of them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from darner.errors.flaw import Flaw
from darner.errors.formats.values import Record, as_records, json_fault

_BETWEEN = re.compile(r"(?>(?:[\s,\]]|\[(?=\s*[{\]]))*)")
_OPENING = re.compile(r"\s*+(?:\[\s*+)?\{\s*+(?:\"|\Z)")
_MAX_BROKEN = 100


def is_document(head: str) -> bool:
    """Whether a file starts with JSON and is not JSON lines. `head` ends where a line does."""
    first, _, rest = head.strip().partition("\n")
    if not _OPENING.match(head):
        return False
    return first.startswith("[") or not rest or not _is_json_line(first, rest.lstrip())


def _is_json_line(first: str, rest: str) -> bool:
    return first.rstrip().endswith("}") or rest.startswith('{"')


def documents(text: str) -> Iterator[tuple[int, Record | str | Flaw]]:
    """Each object with its line's number, and at the end any text that follows the last one."""
    decoder = json.JSONDecoder(strict=False)
    position, number, broken = 0, 1, 0
    while broken < _MAX_BROKEN:
        gap = _BETWEEN.match(text, position)
        start = gap.end() if gap else position
        number += text.count("\n", position, start)
        if not text.startswith("{", start):
            yield number, text[start:]
            return
        try:
            value, position = decoder.raw_decode(text, start)
            yield from ((number, record) for record in _records(value))
        except (ValueError, RecursionError) as error:
            yield number, Flaw(f"line {getattr(error, 'lineno', number)}", json_fault(error))
            # The next value starts a line as this one did.
            margin = text[text.rfind("\n", 0, start) + 1 : start]
            following = text.find(f"\n{margin if margin.isspace() else ''}{{", start)
            position, broken = following if following >= 0 else len(text), broken + 1
        number += text.count("\n", start, position)
    yield number, Flaw(f"line {number}", "too much of the JSON is broken to read on")


def _records(value: Any) -> list[Record]:
    """`aws logs` prints its records under `events`."""
    listed = as_records(value.get("events"))
    return listed if listed and all("message" in record for record in listed) else [value]
