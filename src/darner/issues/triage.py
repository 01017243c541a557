"""What a person or a token decides about an issue."""

from collections.abc import Sequence

from sqlalchemy import Connection

from darner.issues.lookup import authorised_issue
from darner.issues.merging import merge_issues
from darner.issues.state import set_status
from darner.projects.access import Caller, Right
from darner.projects.audit import audit
from darner.projects.merging import wake_merges
from darner.records.statuses import IssueStatus

_ACTIONS = {
    IssueStatus.OPEN: "issue.reopen",
    IssueStatus.RESOLVED: "issue.resolve",
    IssueStatus.IGNORED: "issue.ignore",
}


def change_status(
    connection: Connection, caller: Caller, issue_id: str, status: IssueStatus, now: float
) -> None:
    issue = authorised_issue(connection, caller, issue_id, Right.REPORT)
    # First, since a pull request's check locks its own row before the issue's.
    wake_merges(connection, issue.project_id)
    if set_status(connection, issue.id, status, now):
        action = _ACTIONS[status]
        audit(connection, caller, action, now, project_id=issue.project_id, target_id=issue.id)


def merge_duplicates(
    connection: Connection, caller: Caller, issue_id: str, duplicate_ids: Sequence[str], now: float
) -> None:
    issue, *duplicates = (
        authorised_issue(connection, caller, one, Right.REPORT)
        for one in (issue_id, *duplicate_ids)
    )
    merge_issues(connection, issue_id, duplicate_ids)
    if merged := sorted({one.id for one in duplicates} - {issue.id}):
        audit(
            connection,
            caller,
            "issue.merge",
            now,
            project_id=issue.project_id,
            target_id=issue.id,
            after={"duplicates": merged},
        )
