"""How many issues an upload may make. Each starts a run, and a run costs money."""

from dataclasses import dataclass

from sqlalchemy import Connection, exists, func, select

from darner.projects.binding import blocker_of
from darner.projects.settings import settings_of
from darner.records.statuses import Channel, RunStatus
from darner.records.times import DAY
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs

PER_UPLOAD = 3
# At the default budgets, five runs cost at most half of a day's.
PER_DAY = 5
# A person who asks for more than a day's gets them, up to this many.
MOST_ASKED = 50


@dataclass(frozen=True)
class Allowance:
    """`why` is what to say of the findings that do not fit."""

    room: int
    why: str


def allowance_of(
    connection: Connection, project_id: str, limit: int, taken_before: int, now: float
) -> Allowance:
    """`taken_before` is how many this same upload made when it was sent earlier."""
    if not settings_of(connection, project_id).enabled:
        return Allowance(0, "darner is off for this project. Run `darner enable`, then upload.")
    if (blocker := blocker_of(connection, project_id)) and blocker.stops_runs:
        return Allowance(0, f"{blocker.code.message} {blocker.code.remedy}")
    a_day = max(PER_DAY, limit)
    today, own = a_day - _taken_lately(connection, project_id, now), limit - taken_before
    if own <= today:
        return Allowance(max(own, 0), f"This upload takes at most {limit}, worst first (--limit).")
    why = f"Uploads take at most {a_day} in 24 hours, less those whose runs still wait."
    return Allowance(max(today, 0), why)


def _taken_lately(connection: Connection, project_id: str, now: float) -> int:
    """Older ones count while their runs wait, so that a backlog never piles up in the queue."""
    is_recent = func.coalesce(issues.c.regressed_at, issues.c.first_seen_at) > now - DAY
    waits = exists().where(runs.c.issue_id == issues.c.id, runs.c.status == RunStatus.QUEUED)
    own = select(func.count()).where(
        issues.c.project_id == project_id, issues.c.channel == Channel.SARIF, is_recent | waits
    )
    return connection.execute(own).scalar_one()
