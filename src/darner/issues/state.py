"""Resolves, ignores and reopens issues."""

from sqlalchemy import Connection, update

from darner.issues.lookup import find_issue
from darner.issues.milestones import Mark, mark_issue
from darner.records.statuses import IssueStatus
from darner.store.tables.issues import issues


def set_status(connection: Connection, issue_id: str, status: IssueStatus, now: float) -> bool:
    """Whether that changed it. `regressed_at` is left to the event that brings an issue back."""
    issue = find_issue(connection, issue_id, lock=True)
    if issue.status == status:
        return False
    resolved_at = now if status is IssueStatus.RESOLVED else None
    reopened_at = now if status is IssueStatus.OPEN else issue.reopened_at
    change = update(issues).values(status=status, resolved_at=resolved_at, reopened_at=reopened_at)
    connection.execute(change.where(issues.c.id == issue.id))
    kind = Mark.REOPENED if status is IssueStatus.OPEN else Mark(status)
    mark_issue(connection, issue.id, kind, now)
    return True
