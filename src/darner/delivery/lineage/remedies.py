"""One remedy for each fix: the other errors that it caused wait to see what that one mends."""

from dataclasses import dataclass
from enum import Enum, auto

from sqlalchemy import Connection, func, select

from darner.issues.lookup import IssueRow
from darner.records.lineage import SETTLING
from darner.records.times import DAY
from darner.runs.lineages import lineage_of
from darner.store.tables.lineage import lineage_runs, watches
from darner.store.tables.runs import runs

LONGEST_WAIT = 7 * DAY


class Step(Enum):
    RUN = auto()
    WAIT = auto()
    COVERED = auto()
    FOLLOW_REMEDY = auto()


@dataclass(frozen=True)
class Remedy:
    """Another issue's answer to the same fix. Once it is live, it has a run and `settled_at`."""

    awaited_since: float
    lineage_is_held: bool = False
    run_id: str | None = None
    settled_at: float | None = None


def step_for(remedy: Remedy | None, last_seen_at: float, now: float) -> Step:
    if remedy is None:
        return Step.RUN
    if remedy.settled_at is None:
        gives_up = remedy.lineage_is_held or now >= remedy.awaited_since + LONGEST_WAIT
        return Step.RUN if gives_up else Step.WAIT
    if now < remedy.settled_at:
        return Step.WAIT
    return Step.FOLLOW_REMEDY if last_seen_at > remedy.settled_at else Step.COVERED


def remedy_for(connection: Connection, fix_id: str, issue: IssueRow, now: float) -> Remedy | None:
    """None when this issue's run is the remedy. Any run of the remedy's issue can deliver it."""
    first = select(runs.c.issue_id).join(watches, watches.c.remedy_id == runs.c.id)
    owner = connection.scalar(first.where(watches.c.run_id == fix_id))
    if owner in (None, issue.id):
        return None
    tied = select(runs.c.id).join(lineage_runs).where(lineage_runs.c.parent_id == fix_id)
    mine = tied.with_only_columns(func.min(runs.c.created_at)).where(runs.c.issue_id == issue.id)
    theirs = watches.c.run_id.in_(tied.where(runs.c.issue_id == owner))
    live = select(watches.c.run_id, watches.c.deployed_at + SETTLING).where(theirs)
    live = live.where(watches.c.deployed_at.is_not(None)).order_by(watches.c.deployed_at)
    lineage = lineage_of(connection, fix_id)
    held = bool(lineage and lineage.hold)
    return Remedy(connection.scalar(mine) or now, held, *connection.execute(live).first() or ())
