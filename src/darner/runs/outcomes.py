"""Records what darner's fixes achieved, once each, in rows that no retention deletes."""

from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, delete, select

from darner.issues.lookup import IssueRow, find_issue
from darner.issues.state import set_status
from darner.records.statuses import Channel, IssueSource, IssueStatus
from darner.store.database import upsert
from darner.store.tables.lineage import outcomes
from darner.store.tables.pull_requests import pull_requests
from darner.store.tables.runs import runs


class Kind(StrEnum):
    OPENED = "opened"
    CLOSED = "closed"
    MERGED = "merged"
    LIVE = "live"
    RESOLVED = "resolved"
    SPENT = "spent"


class Reason(StrEnum):
    """For which darner resolved an issue."""

    FIX_LIVE = "fix_live"
    FIX_MERGED = "fix_merged"
    COVERED = "covered"
    CAUSE_REVERTED = "cause_reverted"


def opened_since(issue: IssueRow) -> float | None:
    """When the issue last reopened, by an event or by a person."""
    return max(filter(None, (issue.regressed_at, issue.reopened_at)), default=None)


def count_pull(connection: Connection, run_id: str, kind: Kind, time: float, **more: Any) -> None:
    """A revert is no fix, and is not counted."""
    facts = *runs.c["project_id", "issue_id", "category"], *pull_requests.c["repository", "number"]
    pull = connection.execute(select(*facts).join(pull_requests).where(runs.c.id == run_id)).one()
    issue = find_issue(connection, pull.issue_id)
    if issue.channel == Channel.REVERT:
        return
    key = {"project_id": pull.project_id, "subject": f"{pull.repository} {pull.number}"}
    if kind is Kind.OPENED and issue.source == IssueSource.RUNTIME:
        more["amount"] = max(0, time - (opened_since(issue) or issue.first_seen_at))
    if kind is not Kind.CLOSED:
        # It may have been closed, and then reopened.
        connection.execute(delete(outcomes).filter_by(kind=Kind.CLOSED, **key))
    record_outcome(connection, kind=kind, time=time, category=pull.category, **key, **more)


def resolve_as_of(
    connection: Connection, run_id: str, as_of: float, reason: Reason, now: float
) -> None:
    """Resolves the run's issue, unless it is an error that was seen later."""
    run = connection.execute(select(*runs.c["issue_id", "category"]).filter_by(id=run_id)).one()
    issue = find_issue(connection, run.issue_id, lock=True)
    if issue.source != IssueSource.REPORT and issue.last_seen_at > as_of:
        return
    if set_status(connection, issue.id, IssueStatus.RESOLVED, as_of):
        key = {"project_id": issue.project_id, "subject": f"{issue.id} {opened_since(issue)}"}
        record_outcome(
            connection, kind=Kind.RESOLVED, time=now, category=run.category, reason=reason, **key
        )


def record_outcome(connection: Connection, **row: Any) -> None:
    connection.execute(upsert(connection, outcomes).values(row).on_conflict_do_nothing())
