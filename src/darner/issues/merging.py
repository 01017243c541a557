"""Merges issues that are one error."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, func, or_, select, update

from darner.issues.events.recording import move_events
from darner.issues.lookup import IssueRow, find_issue
from darner.issues.milestones import Mark, mark_issue
from darner.projects.projects import lock_project
from darner.records.refusals import Conflict
from darner.records.statuses import IN_PROGRESS, IssueStatus
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs

_MUST_SHARE = {"project_id": "projects", "environment": "environments", "source": "sources"}


def merge_issues(connection: Connection, survivor_id: str, duplicate_ids: Sequence[str]) -> str:
    """The id of the survivor. A duplicate that is already part of it is passed over."""
    lock_project(connection, find_issue(connection, survivor_id).project_id)
    survivor_id = find_issue(connection, survivor_id).id
    ids = {find_issue(connection, one).id for one in duplicate_ids} - {survivor_id}
    # In the order in which intake locks them, so that neither waits for the other for ever.
    rows = {one: find_issue(connection, one, lock=True) for one in sorted({*ids, survivor_id})}
    busy = select(func.count()).where(runs.c.issue_id.in_(rows), runs.c.status.in_(IN_PROGRESS))
    survivor, duplicates = rows[survivor_id], [rows[one] for one in ids]
    if refusal := refusal_to_merge([*rows.values()], connection.execute(busy).scalar_one()):
        raise refusal
    for duplicate in duplicates:
        move_events(connection, duplicate.id, survivor_id)
    connection.execute(update(runs).where(runs.c.issue_id.in_(ids)).values(issue_id=survivor_id))
    gone = update(issues).where(or_(issues.c.id.in_(ids), issues.c.merged_into.in_(ids)))
    connection.execute(gone.values(merged_into=survivor_id, event_count=0, consider_at=None))
    stays = update(issues).where(issues.c.id == survivor_id)
    connection.execute(stays.values(columns := added_up(survivor, duplicates)))
    if "status" in columns:
        mark_issue(connection, survivor_id, Mark.REGRESSED, columns["regressed_at"])
    return survivor_id


def refusal_to_merge(rows: Sequence[IssueRow], runs_in_progress: int) -> Conflict | None:
    for column, plural in _MUST_SHARE.items():
        if len({getattr(row, column) for row in rows}) > 1:
            return Conflict(f"The issues are of different {plural}.", "Resolve or ignore one.")
    if runs_in_progress > 1:
        return Conflict(
            "More than one of the issues has a run in progress.",
            "Wait for them to end, or cancel all but one.",
        )
    return None


def added_up(survivor: IssueRow, duplicates: Sequence[IssueRow]) -> dict[str, Any]:
    """The survivor's new columns. It comes back if a duplicate was seen after it was resolved."""
    rows = [survivor, *duplicates]
    latest = max(rows, key=lambda row: row.last_seen_at)
    columns = {
        "event_count": sum(row.event_count for row in rows),
        "first_seen_at": min(row.first_seen_at for row in rows),
        "last_seen_at": latest.last_seen_at,
        "last_release": latest.last_release,
        "public": any(row.public for row in rows),
        "logged": any(row.logged for row in rows),
        "regressed_at": max(filter(None, (row.regressed_at for row in rows)), default=None),
        "consider_at": min(filter(None, (row.consider_at for row in rows)), default=None),
    }
    if survivor.status == IssueStatus.RESOLVED and latest.last_seen_at > survivor.resolved_at:
        back = {"status": IssueStatus.OPEN, "regressed_at": latest.last_seen_at}
        return columns | back | {"resolved_at": None}
    return columns
