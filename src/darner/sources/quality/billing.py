"""What the runs on a scan's findings did and used. darner charges nothing: this is a record."""

from pydantic import BaseModel
from sqlalchemy import Connection, func, select

from darner.projects.fields import Uuid
from darner.records.conversation import Usage
from darner.runs.spending import usage_of
from darner.sources.quality.gathering import ScanRow
from darner.sources.quality.states import Fate
from darner.store.tables.runs import runs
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


def billed_under(
    connection: Connection, scan: ScanRow, issue_id: str, rule: str, title: str
) -> Billed:
    """The issue's runs from this scan on, until a later scan found that it had come back."""
    came_back = select(func.min(scans.c.completed_at)).select_from(scan_findings.join(scans))
    came_back = came_back.where(
        scan_findings.c.issue_id == issue_id,
        scan_findings.c.fate == Fate.CREATED,
        scans.c.completed_at > scan.completed_at,
    )
    own = select(runs).filter_by(issue_id=issue_id).where(runs.c.created_at >= scan.completed_at)
    if until := connection.scalar(came_back):
        own = own.where(runs.c.created_at < until)
    found = connection.execute(own).all()
    # A run has a title once it has a diagnosis.
    events = BillableEvents(
        issue_diagnosed=sum(run.title is not None for run in found),
        pull_request_opened=sum(run.pull_request_opened_at is not None for run in found),
    )
    usage = sum((usage_of(connection, run.id)[0] for run in found), Usage())
    return Billed(issue_id=issue_id, rule=rule, title=title, billable_events=events, usage=usage)
