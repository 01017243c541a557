"""Lists the fixes that wait for a person: drafts to approve, and fixes that workflows hold."""

import hashlib
import json
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import (
    CompoundSelect,
    Connection,
    Text,
    exists,
    func,
    select,
    type_coerce,
    union_all,
)

from darner.delivery.approval.approvals import is_whole
from darner.fixing.hiding import hide_fields
from darner.fixing.views import result_view
from darner.projects.access import Caller
from darner.projects.fields import Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.lists import Listed, ListQuery
from darner.projects.secrets import redactor_for
from darner.proof.views import Json
from darner.publishing.outcomes import HeldWorkflows
from darner.records.memo import Memo
from darner.records.run import Result
from darner.records.skips import SkipCode
from darner.records.statuses import RunStatus
from darner.records.storing import from_document
from darner.redaction.redactor import Redactor
from darner.runs.views.summaries import STAGES, RunSummary, run_summaries
from darner.store.database import among
from darner.store.paging import Order, read_page
from darner.store.tables.pull_requests import handovers
from darner.store.tables.runs import RunRow, run_results, runs

_OLDEST_FIRST = Order((runs.c.created_at, runs.c.id), descending=False)
# By the project's redactor, which a change of secrets replaces, the result's hash, and the skip.
_diffs: Memo[tuple[Redactor, bytes, str | None], Json] = Memo(2**20)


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
    rows, cursor = _page(instance, caller, query)
    redactor = redactor_for(instance, query.project_id)
    with instance.database.read() as connection:
        found = run_summaries(connection, [row.id for row in rows], redactor)
    return Listed(data=found, limit=query.limit, has_more=bool(cursor), next_cursor=cursor)


def waiting_fixes(instance: Instance, caller: Caller, query: ListQuery) -> Listed[WaitingFix]:
    rows, cursor = _page(instance, caller, query)
    redactor = redactor_for(instance, query.project_id)
    stored = select(run_results.c.run_id, type_coerce(run_results.c.result, Text))
    ended = [row.id for row in rows if row.status not in STAGES]
    with instance.database.read() as connection:
        wanted = stored.where(among(connection, run_results.c.run_id, ended))
        results = dict(connection.execute(wanted).all())
    fixes = [_fix(row, results.get(row.id, "{}"), redactor) for row in rows]
    return Listed(data=fixes, limit=query.limit, has_more=bool(cursor), next_cursor=cursor)


def _fix(row: RunRow, result: str, redactor: Redactor) -> WaitingFix:
    is_held = row.status != RunStatus.AWAITING_APPROVAL
    branch = None if is_held else row.branch
    texts = {"title": row.title, "branch": branch, "held_workflows": row.held_workflows}
    return WaitingFix(
        kind="held_fix" if is_held else "revision" if row.revises else "draft",
        run_id=row.id,
        project_id=row.project_id,
        issue_id=row.issue_id,
        created_at=row.created_at,
        expires_at=None if is_held else row.expires_at,
        **hide_fields(texts, redactor),
        **_diff_facts(result, row.pull_request_skipped, redactor),
    )


def _diff_facts(result: str, skipped: str | None, redactor: Redactor) -> Json:
    """Remembered, since the hash is of the diff as it is served, which takes git and a scan."""
    key = redactor, hashlib.sha256(result.encode()).digest(), skipped
    if known := _diffs.get(key):
        return known
    why = SkipCode(skipped) if skipped else None
    # A redactor learns from the code that it reads, and the project's own is shared.
    served = result_view(
        replace(from_document(json.loads(result), Result), skipped=why), copy(redactor)
    )
    facts = {name: served[name] for name in ("changed_files", "diff_sha256")}
    return _diffs.keep(key, facts | {"diff_is_whole": is_whole(served)}, len(repr(facts)))


def _page(
    instance: Instance, caller: Caller, query: ListQuery
) -> tuple[Sequence[RunRow], str | None]:
    facts = handovers.c["branch", "expires_at", "revises", "held_workflows"]
    found = select(runs, *facts).join(handovers).where(runs.c.id.in_(_waiting(query.project_id)))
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
