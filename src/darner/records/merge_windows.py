"""A merge window as people write it, such as `mon-thu 9-16`, and as the API takes it."""

import re
from typing import Any, Literal, get_args

from darner.records.problem import Problem

Json = dict[str, Any]
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[str, ...] = get_args(Weekday)

_DAY = f"(?:{'|'.join(WEEKDAYS)})"
_DAYS = f"{_DAY}(?:-{_DAY})?"
_WINDOW = re.compile(f"({_DAYS}(?:,{_DAYS})*) +([0-9]{{1,2}})-([0-9]{{1,2}})")


def window_words(window: Json) -> str:
    return f"{','.join(window['days'])} {window['start']}-{window['end']}"


def read_window(text: str) -> Json:
    """A range of days may run over the week's end, as `sat-mon` does."""
    if not (match := _WINDOW.fullmatch(text.strip().lower())):
        raise Problem(f"{text!r} is no merge window.", "Write one like 'mon-thu 9-16'.")
    days: list[str] = []
    for span in match[1].split(","):
        first, last = WEEKDAYS.index(span[:3]), WEEKDAYS.index(span[-3:])
        days += (WEEKDAYS * 2)[first : first + (last - first) % 7 + 1]
    return {"days": list(dict.fromkeys(days)), "start": int(match[2]), "end": int(match[3])}
