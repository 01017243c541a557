"""Lists the fixes that wait for a person: drafts to approve, and fixes that workflows hold."""

from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from darner.delivery.approvals import is_whole
from darner.fixing.views import hide_fields
from darner.projects.access import Caller
from darner.projects.fields import Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.lists import Listed, ListQuery
from darner.projects.secrets import redactor_for
from darner.publishing.outcomes import HeldWorkflows
from darner.records.codes import SkipCode
from darner.records.statuses import RunStatus
from darner.runs.detail import run_detail
from darner.store.paging import Order, read_page
from darner.store.tables.pull_requests import handovers
from darner.store.tables.runs import runs

_OLDEST_FIRST = Order((runs.c.created_at, runs.c.id), descending=False)
_IS_HELD = (
    (runs.c.pull_request_skipped == SkipCode.UNGATED_WORKFLOWS)
    & handovers.c.held_workflows.is_not(None)
    & handovers.c.revises.is_(None)
)
_WAITS = (runs.c.status == RunStatus.AWAITING_APPROVAL) | _IS_HELD


class WaitingFix(BaseModel):
    kind: Literal["draft", "revision", "held_fix"]
    run_id: Uuid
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
    """Two counts, since each then starts from few rows."""
    drafts = select(func.count()).select_from(runs).filter_by(status=RunStatus.AWAITING_APPROVAL)
    with_jobs = select(handovers.c.run_id).where(handovers.c.held_workflows.is_not(None))
    held = select(func.count(runs.c.id)).join(handovers).where(runs.c.id.in_(with_jobs), _IS_HELD)
    own = (count.where(runs.c.project_id == project_id) for count in (drafts, held))
    return sum(connection.execute(count).scalar_one() for count in own)


def waiting_fixes(instance: Instance, caller: Caller, query: ListQuery) -> Listed[WaitingFix]:
    facts = runs.c.created_at, runs.c.id, runs.c.status, *handovers.c["branch", "expires_at"]
    found = select(*facts).join(handovers).where(runs.c.project_id == query.project_id, _WAITS)
    with instance.database.read() as connection:
        rows, cursor = read_page(connection, found, _OLDEST_FIRST, query.paging(instance, caller))
    redactor, fixes = redactor_for(instance, query.project_id), []
    for row in rows:
        served, is_held = run_detail(instance, row.id), row.status != RunStatus.AWAITING_APPROVAL
        fixes.append(
            WaitingFix(
                kind="held_fix" if is_held else "revision" if served["revises"] else "draft",
                run_id=row.id,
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
