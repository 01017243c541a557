"""What a run shows of its approval, its pull request and its merge."""

from collections.abc import Collection
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from darner.fixing.hiding import hide_fields
from darner.projects.fields import Moment
from darner.proof.views import Json
from darner.publishing.outcomes import DraftReason
from darner.records.holds import Hold
from darner.records.lineage import DeployWait
from darner.records.pulls import PullState
from darner.records.statuses import Approval, CiState, MergeStatus
from darner.records.stops import MergeStop, WaitCode
from darner.redaction.redactor import Redactor
from darner.store.database import among
from darner.store.tables.pull_requests import handovers, pull_requests

_BARS = (WaitCode.PAUSED, WaitCode.FREEZE, WaitCode.WINDOW)
_DECISION = handovers.c[
    "approval", "branch", "expires_at", "decided_by", "decided_at", "diff_sha256"
]


class RunPull(BaseModel):
    number: int
    url: str
    branch: str
    base_branch: str
    state: PullState
    draft: bool
    draft_reason: DraftReason | None
    head: str
    ci: CiState = Field(description="Of darner's latest commit.")
    notes: list[str] = Field(description="What the forge refused without harm to the fix.")
    opened_at: Moment
    merged_at: Moment | None
    merge_commit: str | None
    deployed_at: Moment | None = None


class RunMerge(BaseModel):
    status: MergeStatus
    reason: MergeStop | WaitCode | Literal[DeployWait.MANUAL_DEPLOY] | None = Field(
        default=None, description="Why it stopped, or `paused`, `freeze` or `window` as it waits."
    )
    message: str | None = Field(default=None, description="What it waits or stopped for, in words.")
    hold_reasons: list[Hold]
    merged_by_darner: bool | None = None


class RunApproval(BaseModel):
    """`diff_sha256` is the one that was approved."""

    status: Approval
    branch: str | None
    expires_at: Moment | None
    decided_by: str | None
    decided_at: Moment | None
    diff_sha256: str | None


def deliveries_of(
    connection: Connection, run_ids: Collection[str], redactor: Redactor
) -> dict[str, Json]:
    """For each run that has any, its `pull_request`, `merge`, `approval` and `revises`."""
    pull_id = func.coalesce(handovers.c.revises, handovers.c.run_id)
    facts = select(handovers.c.run_id.label("id"), handovers.c.revises, *_DECISION, pull_requests)
    facts = facts.select_from(handovers).outerjoin(pull_requests, pull_requests.c.run_id == pull_id)
    rows = connection.execute(facts.where(among(connection, handovers.c.run_id, run_ids)))
    found = {row.id: _delivery(row._asdict()) for row in rows}
    return dict(hide_fields(found, redactor)) if found else {}


def workflows_of(connection: Connection, run_id: str, redactor: Redactor) -> Json:
    """The jobs that hold the run's fix, and those that its pull request was opened past."""
    held = connection.scalar(select(handovers.c.held_workflows).filter_by(run_id=run_id))
    opened = connection.scalar(select(pull_requests.c.opened).filter_by(run_id=run_id))
    jobs = {"held_workflows": held, "ungated_workflows": opened and opened["ungated_workflows"]}
    return dict(hide_fields(jobs, redactor)) if held or opened else jobs


def _delivery(row: dict[str, Any]) -> Json:
    found = {"revises": row["revises"]}
    if row["approval"]:
        decision = row | {"status": row["approval"]}
        found["approval"] = {name: decision[name] for name in RunApproval.model_fields}
    if row["opened"]:
        facts = row["opened"] | row | {"branch": row["opened"]["branch"]}
        found["pull_request"] = {name: facts[name] for name in RunPull.model_fields.keys() & facts}
        found["merge"] = {"status": row["merge_status"], "hold_reasons": row["hold_reasons"]}
        found["merge"] |= _course(row["merge_record"]) if row["merge_record"] else {}
    return found


def _course(fix: Json) -> Json:
    """Of a fix that opened as darner's to merge."""
    why: MergeStop | WaitCode
    if fix["status"] == MergeStatus.STOPPED:
        why = MergeStop(fix["stop"])
    elif fix["waits_for"] and fix["ended_at"] is None:
        why = WaitCode(fix["waits_for"])
    else:
        return {"merged_by_darner": fix["merged_by_darner"]}
    reason = why if isinstance(why, MergeStop) or why in _BARS else None
    return {"reason": reason, "message": f"{why.message} {why.remedy}".strip()}
