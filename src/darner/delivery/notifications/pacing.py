"""Which notices make the next message, and when a message is tried again."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from darner.records.notifications import ABOUT_ISSUES
from darner.records.times import DAY, HOUR, MINUTE, backoff

ISSUES_IN_A_MESSAGE = 500
# So many messages about issues go at once. After that, one goes for each gap.
BURST, GAP = 3, MINUTE
KEPT_FOR = DAY
# The statuses that find fault with the message itself, which must not block those behind it.
_ABOUT_THE_MESSAGE = (400, 413, 422)
_TRIES_OF_A_BAD_MESSAGE = 3


class Waiting(NamedTuple):
    number: int
    topic: str
    issue_id: str


def next_batch(queue: Sequence[Waiting]) -> list[Waiting]:
    """The first notice, and of one about an issue, all its like that can go without harm to order.

    None passes a notice about a run, or an earlier one about its own issue.
    """
    batch: list[Waiting] = []
    seen = set()
    for one in takewhile(lambda one: one.topic in ABOUT_ISSUES, queue):
        if one.topic == queue[0].topic and one.issue_id not in seen:
            batch.append(one)
        seen.add(one.issue_id)
    return batch[:ISSUES_IN_A_MESSAGE] or list(queue[:1])


def ready_at(queue: Sequence[Waiting], busy_until: float) -> float:
    """A notice about a run asks something of a person, so nothing before it waits."""
    can_wait = all(one.topic in ABOUT_ISSUES for one in queue)
    return busy_until - (BURST - 1) * GAP if can_wait else 0


def busy_after(busy_until: float, now: float) -> float:
    """Once another message about issues is made."""
    return min(max(busy_until, now) + GAP, now + BURST * GAP)


def pause_after(failures: int, retry_after: float) -> float:
    """Up to an hour, or longer if the receiver asks."""
    return max(min(retry_after, KEPT_FOR), min(backoff(failures), HOUR))


def is_hopeless(status: int | None, failures: int) -> bool:
    return status in _ABOUT_THE_MESSAGE and failures >= _TRIES_OF_A_BAD_MESSAGE
