"""Runs as lists show them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from darner.fixing.hiding import hide_fields
from darner.fixing.views import MAY_ADD_CREDENTIAL
from darner.issues.summaries import (
    IssueSummary,
    ResourceLabel,
    issue_summaries,
    resource_labels,
    rows_to_show,
)
from darner.projects.fields import Moment, Uuid
from darner.proof.views import explained
from darner.records.diagnosis import Category
from darner.records.failures import FailureCode
from darner.records.pulls import Delivery
from darner.records.skips import SkipCode
from darner.records.statuses import (
    WORKING,
    Autonomy,
    MergeStatus,
    RunStatus,
    RunTrigger,
)
from darner.records.ways import Mode, way_of
from darner.redaction.redactor import Redactor
from darner.runs.targets import RunTarget, targets_of
from darner.runs.views.aftermaths import (
    FixOutcome,
    RunLineage,
    RunRevert,
    WhyNotLive,
    add_aftermaths,
)
from darner.runs.views.deliveries import RunApproval, RunMerge, RunPull, deliveries_of
from darner.store.database import among
from darner.store.tables.runs import run_resources, runs

Role = Literal["issue", "cause", "fix"]

STAGES = (RunStatus.QUEUED, *WORKING)
_STEPS = {Autonomy.DIAGNOSE_ONLY: 2, Autonomy.OPEN_PR: 4, Autonomy.MERGE: 6}
_MERGE_STAGES = {
    MergeStatus.WAITING_FOR_CHECKS: ("waiting_for_checks", 5),
    MergeStatus.QUEUED: ("merge_queued", 6),
}
_TEXTS = ("title", "fix_summary", "failure_detail", "skip_remedy", "started_by", "activity")


class Progress(BaseModel):
    """`step` counts from 1. `steps` follows the autonomy that the run was queued with."""

    stage: str
    step: int
    steps: int


class Involvement(BaseModel):
    resource: ResourceLabel
    roles: list[Role]


class WhyStopped(BaseModel):
    """Why a run failed or was cancelled, or what a queued one waits for."""

    code: FailureCode
    message: str
    remedy: str
    detail: str


class WhySkipped(BaseModel):
    code: SkipCode
    message: str
    remedy: str
    detail: str


class RunSummary(BaseModel):
    id: Uuid
    project_id: Uuid
    issue_id: Uuid
    status: RunStatus
    progress: Progress | None
    activity: str | None = Field(description="The latest line of progress.")
    title: str | None
    fix_summary: str | None = Field(default=None, exclude_if=lambda text: text is None)
    category: Category | None
    mode: Mode
    autonomy: Autonomy
    trigger: RunTrigger
    started_by: str | None
    created_at: Moment
    started_at: Moment | None
    finished_at: Moment | None
    resource: ResourceLabel
    resources: list[Involvement]
    issue: IssueSummary
    failure: WhyStopped | None
    pull_request_skipped: SkipCode | None
    skip: WhySkipped | None = Field(description="`pull_request_skipped`, explained.")
    delivery: Delivery = Delivery.PULL_REQUEST
    target: RunTarget | None = Field(default=None, description="The pull request that it is for.")
    approval: RunApproval | None = None
    pull_request: RunPull | None = None
    merge: RunMerge | None = None
    revises: Uuid | None = Field(default=None, description="The run whose pull request it revises.")
    deploy_wait: WhyNotLive | None = Field(default=None, description="What a merged fix waits for.")
    fix_outcome: FixOutcome | None = None
    lineage: RunLineage | None = None
    revert: RunRevert | None = None


def run_summaries(
    connection: Connection, ids: Sequence[str], redactor: Redactor
) -> list[RunSummary]:
    """In the order of `ids`."""
    wanted = select(runs).where(among(connection, runs.c.id, ids))
    found = rows_to_show(connection, wanted, _TEXTS, redactor)
    delivered = deliveries_of(connection, ids, redactor)
    targeted = hide_fields(targets, redactor) if (targets := targets_of(connection, ids)) else {}
    rows = {r["id"]: r | delivered.get(r["id"], {}) | targeted.get(r["id"], {}) for r in found}
    add_aftermaths(connection, rows)
    issues = issue_summaries(connection, {row["issue_id"] for row in found}, redactor)
    involved = _involvements(connection, {row["id"]: row["resource_id"] for row in found})
    return [_summary(rows[one], issues[rows[one]["issue_id"]], involved[one]) for one in ids]


def progress_of(
    status: RunStatus, autonomy: Autonomy, merge: MergeStatus | None = None
) -> Progress | None:
    if status == RunStatus.PR_OPEN and merge in _MERGE_STAGES:
        stage, step = _MERGE_STAGES[merge]
        return Progress(stage=stage, step=step, steps=_STEPS[autonomy])
    if status not in STAGES:
        return None
    return Progress(stage=status, step=STAGES.index(status) + 1, steps=_STEPS[autonomy])


def _summary(run: dict[str, Any], issue: IssueSummary, involved: list[Involvement]) -> RunSummary:
    failure = skip = None
    detail = run["failure_detail"] or ""
    if run["failure_code"] and run["status"] not in WORKING:
        code = FailureCode(run["failure_code"])
        failure = WhyStopped(code=code, detail=detail, **explained(code))
    if run["pull_request_skipped"]:
        why = SkipCode(run["pull_request_skipped"])
        remedy = run["skip_remedy"] or why.remedy
        skip = WhySkipped(code=why, message=why.message, remedy=remedy, detail=detail)
        if why is SkipCode.POSSIBLE_CREDENTIAL and run["fix_summary"]:
            run["fix_summary"] = MAY_ADD_CREDENTIAL
    return RunSummary(
        **run,
        progress=progress_of(run["status"], run["autonomy"], run.get("merge", {}).get("status")),
        mode=way_of(issue.channel).mode,
        resource=involved[0].resource,
        resources=involved,
        issue=issue,
        failure=failure,
        skip=skip,
    )


def _involvements(connection: Connection, own: Mapping[str, str]) -> dict[str, list[Involvement]]:
    """`own` gives each run's own resource, which is first whether or not it is recorded yet."""
    roles: dict[str, dict[str, list[Role]]] = {run: {one: ["issue"]} for run, one in own.items()}
    parts = run_resources.c
    recorded = select(parts.run_id, parts.resource_id, parts.roles)
    recorded = recorded.where(among(connection, parts.run_id, own))
    for run_id, resource_id, played in connection.execute(recorded).all():
        roles[run_id][resource_id] = played
    labels = resource_labels(connection, {one for found in roles.values() for one in found})

    def in_order(found: Mapping[str, list[Role]]) -> list[Involvement]:
        first, *others = found
        ordered = (first, *sorted(others, key=lambda one: labels[one].name))
        return [Involvement(resource=labels[one], roles=found[one]) for one in ordered]

    return {run_id: in_order(found) for run_id, found in roles.items()}
