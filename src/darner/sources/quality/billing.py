"""What the runs on a scan's findings did and used. darner charges nothing: this is a record."""

import math
from collections import defaultdict
from collections.abc import Collection

from pydantic import BaseModel
from sqlalchemy import Connection, func, select

from darner.projects.fields import Uuid
from darner.proof.views import Json
from darner.records.conversation import Usage
from darner.runs.spending import usages_of
from darner.sources.quality.states import Fate
from darner.store.database import among
from darner.store.tables.runs import RunRow, runs
from darner.store.tables.scans import scan_findings, scans


class BillableEvents(BaseModel):
    issue_diagnosed: int
    pull_request_opened: int


class Billed(BaseModel):
    issue_id: Uuid
    rule: str
    title: str
    billable_events: BillableEvents
    usage: Usage


# A finding's scan, and its position there.
Place = tuple[str, int]


def bills_of(connection: Connection, scan_ids: Collection[str]) -> dict[Place, Json]:
    """The `billable_events` and `usage` of each finding of these scans that made an issue.

    They cover its runs from that scan on, until a later scan found that it had come back.
    """
    found, later, later_scans = scan_findings.c, scan_findings.alias(), scans.alias()
    came_back = select(func.min(later_scans.c.completed_at)).select_from(later.join(later_scans))
    came_back = came_back.where(
        later.c.issue_id == found.issue_id,
        later.c.fate == Fate.CREATED,
        later_scans.c.completed_at > scans.c.completed_at,
    )
    is_billed = (
        (runs.c.issue_id == found.issue_id)
        & (runs.c.created_at >= scans.c.completed_at)
        & (runs.c.created_at < func.coalesce(came_back.scalar_subquery(), math.inf))
    )
    wanted = (
        select(found.scan_id, found.position, *runs.c["id", "title", "pull_request_opened_at"])
        .select_from(scan_findings.join(scans).outerjoin(runs, is_billed))
        .where(among(connection, found.scan_id, scan_ids))
        .where(found.fate == Fate.CREATED, found.issue_id.is_not(None))
    )
    rows = connection.execute(wanted.order_by(runs.c.created_at, runs.c.id)).all()
    usages = usages_of(connection, {row.id for row in rows if row.id})
    billed: dict[Place, list[RunRow]] = defaultdict(list)
    for row in rows:
        billed[row.scan_id, row.position] += [row] if row.id else []
    return {
        place: {
            # A run has a title once it has a diagnosis.
            "billable_events": BillableEvents(
                issue_diagnosed=sum(run.title is not None for run in own),
                pull_request_opened=sum(run.pull_request_opened_at is not None for run in own),
            ),
            "usage": sum((usages[run.id][0] for run in own), Usage()),
        }
        for place, own in billed.items()
    }
