"""Gathers a stream of events into issues, in bounded memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from darner.errors.flaw import Flaw
from darner.errors.grouping import group_key
from darner.records.event import Event

MAX_ISSUES = 5000
MAX_FLAWS = 20


@dataclass
class Issue:
    """`event` is the one that tells the most, and the latest of those."""

    key: str
    event: Event
    event_count: int = 1


@dataclass
class Gathered:
    """Exceptions come before messages, and frequent issues before rare ones."""

    issues: list[Issue] = field(default_factory=list)
    flaws: list[Flaw] = field(default_factory=list)
    flaws_left_out: int = 0
    events_left_out: int = 0


def gather(items: Iterable[Event | Flaw]) -> Gathered:
    gathered = Gathered()
    issues: dict[str, Issue] = {}
    # Counted apart, so that a flood of distinct messages cannot crowd out an exception.
    kinds: Counter[bool] = Counter()
    for item in items:
        if isinstance(item, Flaw):
            if len(gathered.flaws) < MAX_FLAWS:
                gathered.flaws.append(item)
            else:
                gathered.flaws_left_out += 1
        elif issue := issues.get(key := group_key(item)):
            issue.event_count += 1
            issue.event = max(item, issue.event, key=_detail)
        elif kinds[item.is_exception] < MAX_ISSUES:
            kinds[item.is_exception] += 1
            issues[key] = Issue(key, item)
        else:
            gathered.events_left_out += 1
    gathered.issues = sorted(
        issues.values(), key=lambda one: (not one.event.is_exception, -one.event_count)
    )
    return gathered


def _detail(event: Event) -> tuple[bool, bool, bool, bool, float]:
    frames = event.last.frames
    has_variables = any(frame.variables for frame in frames)
    has_code = any(frame.code for frame in frames)
    return bool(frames), has_variables, bool(event.request), has_code, event.time or 0
