"""The cap on the new issues that one key may make in an hour."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, func, select

from darner.issues.events.occurrences import Occurrence, Sender
from darner.projects.configuration import Configuration
from darner.records.times import HOUR
from darner.store.tables.events import issue_keys

_KNOWN = select(issue_keys.c.key).where(issue_keys.c.key.in_(bindparam("keys")))
_MADE = select(func.count()).where(
    issue_keys.c.sender == bindparam("sender"),
    issue_keys.c.exception == bindparam("exception"),
    issue_keys.c.created_at > bindparam("since"),
)


def cap_of(sender: Sender, configuration: Configuration) -> int:
    """0 where there is none."""
    if sender.name is None:
        return 0
    if sender.public:
        return configuration.new_browser_issues_per_hour
    return configuration.new_issues_per_hour


def capped_keys(
    connection: Connection, batch: Sequence[Occurrence], configuration: Configuration, now: float
) -> set[str]:
    """Messages and exceptions are counted apart, so a flood of one leaves room for the other."""
    limited = [one for one in batch if cap_of(one.sender, configuration)]
    if not limited:
        return set()
    allowed = set(connection.scalars(_KNOWN, {"keys": list({one.key for one in limited})}))
    made: dict[tuple[str | None, bool], int] = {}
    for one in limited:
        if one.key in allowed:
            continue
        kind = one.sender.name, one.arrival.is_exception
        if kind not in made:
            asked = {"sender": kind[0], "exception": kind[1], "since": now - HOUR}
            made[kind] = connection.execute(_MADE, asked).scalar_one()
        if made[kind] < cap_of(one.sender, configuration):
            made[kind] += 1
            allowed.add(one.key)
    return {one.key for one in limited} - allowed
