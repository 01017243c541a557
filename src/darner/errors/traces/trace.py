"""What every language's reader is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass

from darner.records.event import Event

# How many lines a message may have. Readers look no further than this for a trace's other parts.
REACH = 60


@dataclass(frozen=True, slots=True)
class Trace:
    """The event in `lines[start:end]`. It is None for a stack that was printed with no error."""

    start: int
    end: int
    event: Event | None
    cut_short: bool = False


# Given lines (none of them blank), the index to try and the first index that is still unclaimed.
Reader = Callable[[list[str], int, int], Trace | None]


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def line_at(lines: list[str], index: int) -> str:
    return lines[index] if 0 <= index < len(lines) else ""


def behind(index: int, floor: int) -> range:
    """The unclaimed lines before this one, nearest first."""
    return range(index - 1, max(floor, index - REACH) - 1, -1)


def ahead(lines: list[str], index: int) -> range:
    """This line and those after it."""
    return range(index, min(len(lines), index + REACH))


def number(digits: str | None) -> int | None:
    return int(digits) if digits else None
