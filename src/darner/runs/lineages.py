"""Whether a lineage may open more pull requests, and what a follow-up knows of its parent."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select, update

from darner.projects.links import link_of
from darner.records.holds import HoldCode
from darner.records.lineage import PULL_REQUEST_CAP, LineageHold, Relation
from darner.records.patch import Patch
from darner.records.pulls import PullState
from darner.records.skips import SkipCode
from darner.records.statuses import MergeStatus
from darner.records.storing import from_document
from darner.records.task import ParentFix
from darner.store.database import AnyRow
from darner.store.tables.lineage import lineage_runs, lineages, watches
from darner.store.tables.pull_requests import pull_requests
from darner.store.tables.runs import runs

_UNMERGED: dict[str, LineageHold] = {
    MergeStatus.HELD: LineageHold.HELD,
    MergeStatus.STOPPED: LineageHold.STOPPED,
}


@dataclass(frozen=True)
class Lineage:
    id: str
    pull_requests_opened: int = 0
    hold: LineageHold | None = None

    @property
    def refusal(self) -> SkipCode | None:
        """Of one more pull request."""
        if self.hold not in (None, LineageHold.CAP):
            return SkipCode.LINEAGE_HELD
        is_full = self.hold or self.pull_requests_opened >= PULL_REQUEST_CAP
        return SkipCode.LINEAGE_CAP if is_full else None


def hold_given(state: str, merge_status: str, hold_reasons: Sequence[Any]) -> LineageHold | None:
    """By a pull request. One that was a person's to merge gives a hold only by closing."""
    if state == PullState.CLOSED:
        return LineageHold.CLOSED
    is_a_persons = any(hold["code"] == HoldCode.PERSON_MERGES for hold in hold_reasons)
    return None if is_a_persons else _UNMERGED.get(merge_status)


def lineages_of(connection: Connection, ids: Collection[str]) -> dict[str, Lineage]:
    """A hold counts before it is saved."""
    pulls, holds = pull_requests.c, defaultdict(list)
    facts = (
        lineage_runs.c.lineage_id,
        watches.c.held,
        *pulls["state", "merge_status", "hold_reasons"],
    )
    opened = select(*facts).join(pull_requests, pulls.run_id == lineage_runs.c.run_id)
    opened = opened.outerjoin(watches, watches.c.run_id == pulls.run_id).order_by(pulls.opened_at)
    for one, earlier, *pull in connection.execute(opened.where(facts[0].in_(ids))):
        holds[one].append(earlier or hold_given(*pull))
    rows = connection.execute(select(lineages).where(lineages.c.id.in_(ids))).all()
    links = {one: link_of(connection, one) for one in {row.project_id for row in rows}}
    found = {}
    for row in rows:
        link = links[row.project_id]
        moved = link and link.repository_key != row.repository and LineageHold.REPOSITORY_CHANGED
        hold = next(filter(None, [row.hold_reason, *holds[row.id], moved]), None)
        found[row.id] = Lineage(row.id, len(holds[row.id]), LineageHold(hold) if hold else None)
    return found


def tie_of(connection: Connection, run_id: str) -> AnyRow | None:
    return connection.execute(select(lineage_runs).filter_by(run_id=run_id)).first()


def lineage_of(connection: Connection, run_id: str) -> Lineage | None:
    tie = tie_of(connection, run_id)
    if tie is None or tie.lineage_id is None:
        return None
    return lineages_of(connection, [tie.lineage_id])[tie.lineage_id]


def save_hold(connection: Connection, lineage_id: str, hold: LineageHold) -> None:
    """The first one stands for good."""
    unheld = update(lineages).filter_by(id=lineage_id, hold_reason=None)
    connection.execute(unheld.values(hold_reason=hold))


def refusal_of(connection: Connection, run_id: str) -> SkipCode | None:
    """Why its lineage lets this run open nothing. To be refused for the cap holds the lineage."""
    if not ((lineage := lineage_of(connection, run_id)) and lineage.refusal):
        return None
    save_hold(connection, lineage.id, lineage.hold or LineageHold.CAP)
    return lineage.refusal


def parent_of(connection: Connection, run_id: str) -> ParentFix | None:
    tie = tie_of(connection, run_id)
    if tie is None or tie.lineage_id is None:
        return None
    merged = select(runs.c.title, watches.c.patch).join(watches).where(runs.c.id == tie.parent_id)
    if not ((parent := connection.execute(merged).first()) and parent.patch):
        return None
    caused_it = tie.relation == Relation.REGRESSION
    return ParentFix(parent.title or "", from_document(parent.patch, Patch), caused_it)
