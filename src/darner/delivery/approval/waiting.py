"""Lists the fixes that wait for a person: drafts to approve, and fixes that workflows hold."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import CompoundSelect, Connection, exists, func, select, union_all

from darner.delivery.approval.approvals import is_whole
from darner.fixing.hiding import hide_fields
from darner.projects.access import Caller
from darner.projects.fields import Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.lists import Listed, ListQuery
from darner.projects.secrets import redactor_for
from darner.publishing.outcomes import HeldWorkflows
from darner.records.skips import SkipCode
from darner.records.statuses import RunStatus
from darner.runs.views.detail import run_detail
from darner.runs.views.summaries import RunSummary, run_summaries
from darner.store.paging import Order, read_page
from darner.store.tables.pull_requests import handovers
from darner.store.tables.runs import RunRow, runs

_OLDEST_FIRST = Order((runs.c.created_at, runs.c.id), descending=False)


class WaitingFix(BaseModel):
    kind: Literal["draft", "revision", "held_fix"]
    run_id: Uuid
    project_id: Uuid
    issue_id: Uuid
    title: str | None
    branch: str | None = Field(description="Null for a held fix.")
    changed_files: list[str]
    diff_sha256: str | None
    diff_is_whole: bool = Field(description="Only then can it be approved or opened.")
    held_workflows: HeldWorkflows | None
    created_at: Moment
    expires_at: Moment | None


def count_waiting(connection: Connection, project_id: str) -> int:
    counted = select(func.count()).select_from(_waiting(project_id).subquery())
    return connection.execute(counted).scalar_one()


def waiting_runs(instance: Instance, caller: Caller, query: ListQuery) -> Listed[RunSummary]:
    """Quicker than `waiting_fixes`, since no diff is written."""
    rows, cursor = _page(instance, caller, query)
    redactor = redactor_for(instance, query.project_id)
    with instance.database.read() as connection:
        found = run_summaries(connection, [row.id for row in rows], redactor)
    return Listed(data=found, limit=query.limit, has_more=bool(cursor), next_cursor=cursor)


def waiting_fixes(instance: Instance, caller: Caller, query: ListQuery) -> Listed[WaitingFix]:
    rows, cursor = _page(instance, caller, query)
    redactor, fixes = redactor_for(instance, query.project_id), []
    for row in rows:
        served, is_held = run_detail(instance, row.id), row.status != RunStatus.AWAITING_APPROVAL
        fixes.append(
            WaitingFix(
                kind="held_fix" if is_held else "revision" if served["revises"] else "draft",
                run_id=row.id,
                project_id=served["project_id"],
                issue_id=served["issue_id"],
                title=served["title"],
                branch=None if is_held else hide_fields(row.branch, redactor),
                changed_files=served["changed_files"],
                diff_sha256=served["diff_sha256"],
                diff_is_whole=is_whole(served),
                held_workflows=served["held_workflows"],
                created_at=row.created_at,
                expires_at=None if is_held else row.expires_at,
            )
        )
    return Listed(data=fixes, limit=query.limit, has_more=bool(cursor), next_cursor=cursor)


def _page(
    instance: Instance, caller: Caller, query: ListQuery
) -> tuple[Sequence[RunRow], str | None]:
    facts = runs.c.created_at, runs.c.id, runs.c.status, *handovers.c["branch", "expires_at"]
    found = select(*facts).join(handovers).where(runs.c.id.in_(_waiting(query.project_id)))
    with instance.database.read() as connection:
        return read_page(connection, found, _OLDEST_FIRST, query.paging(instance, caller))


def _waiting(project_id: str) -> CompoundSelect[str]:
    """Two selects, since each then starts from few rows."""
    drafts = select(runs.c.id).filter_by(project_id=project_id, status=RunStatus.AWAITING_APPROVAL)
    is_held = exists().where(
        runs.c.id == handovers.c.run_id,
        runs.c.project_id == project_id,
        runs.c.pull_request_skipped == SkipCode.UNGATED_WORKFLOWS,
        handovers.c.revises.is_(None),
    )
    with_jobs = select(handovers.c.run_id).where(handovers.c.held_workflows.is_not(None))
    return union_all(drafts.correlate(None), with_jobs.where(is_held).correlate(None))
