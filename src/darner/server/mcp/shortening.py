"""Keeps an answer small enough for an agent's context."""

from itertools import islice
from typing import Any

from darner.records.problem import Problem
from darner.server.mcp.protocol import compact

MAX_BYTES = 48_000
# The most characters in a text and items in a list, tried in turn. A cursor has at most 400.
_STEPS = ((32_000, 250), (16_000, 100), (8_000, 50), (4_000, 25), (1_000, 10), (400, 4), (400, 2))
# More than any of the API's own objects has, so only an event's variables and the like are cut.
_MAX_FIELDS = 100
_NOTE = "Parts marked `left out` did not fit. The CLI and the API give the whole answer."


def fits(answer: Any) -> bool:
    return len(compact(answer).encode()) <= MAX_BYTES


def shortened(answer: dict[str, Any]) -> dict[str, Any]:
    """Long texts and lists lose their middle: a trace or a log says most at its two ends."""
    if fits(answer):
        return answer
    for characters, items in _STEPS:
        if fits(short := {"shortened": _NOTE, **_cut(answer, characters, items)}):
            return short
    raise Problem("The answer is too large for a tool.", "Read it with the CLI or the API.")


def _cut(value: Any, characters: int, items: int) -> Any:
    if isinstance(value, dict):
        kept = {
            key: _cut(one, characters, items) for key, one in islice(value.items(), _MAX_FIELDS)
        }
        extra = len(value) - len(kept)
        return kept | {"…": f"[{extra} fields left out]"} if extra else kept
    if isinstance(value, list):
        if len(value) > items:
            end = items // 2
            value = [*value[:end], f"[{len(value) - 2 * end} items left out]", *value[-end:]]
        return [_cut(one, characters, items) for one in value]
    if isinstance(value, str) and len(value) > characters:
        end = characters // 2
        return f"{value[:end]}[{len(value) - 2 * end} characters left out]{value[-end:]}"
    return value
