"""Finds the issue that an id leads to."""

from typing import Any

from sqlalchemy import Connection, Row, select

from darner.projects.access import Caller, Right, authorise
from darner.records.refusals import NotFound, RefusalCode
from darner.store.tables.issues import issues

IssueRow = Row[*tuple[Any, ...]]


def find_issue(connection: Connection, issue_id: str, *, lock: bool = False) -> IssueRow:
    """The id of an issue that was merged leads to the one that it was merged into."""
    query = select(issues).where(issues.c.id == issue_id)
    issue = connection.execute(query.with_for_update(key_share=True) if lock else query).first()
    if issue is None:
        raise NotFound.of(RefusalCode.ISSUE_NOT_FOUND)
    return find_issue(connection, issue.merged_into, lock=lock) if issue.merged_into else issue


def has_issues(connection: Connection, project_id: str) -> bool:
    return bool(connection.scalar(select(issues.c.id).filter_by(project_id=project_id).limit(1)))


def issue_in(connection: Connection, project_id: str, issue_id: str) -> IssueRow:
    issue = find_issue(connection, issue_id)
    if issue.project_id != project_id:
        raise NotFound.of(RefusalCode.ISSUE_NOT_FOUND)
    return issue


def authorised_issue(
    connection: Connection, caller: Caller, issue_id: str, right: Right
) -> IssueRow:
    """One that the caller may not read is refused like one that does not exist."""
    issue = find_issue(connection, issue_id)
    if caller.role_in(issue.project_id) is None:
        raise NotFound.of(RefusalCode.ISSUE_NOT_FOUND)
    authorise(connection, caller, issue.project_id, right)
    return issue
