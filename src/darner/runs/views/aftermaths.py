"""What a run shows of its merged fix's fate, and of its place in a lineage."""

from collections.abc import Collection, Mapping
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from darner.fixing.hiding import hide_fields
from darner.projects.fields import Moment, Uuid
from darner.proof.views import Json, explained
from darner.records.lineage import (
    PULL_REQUEST_CAP,
    SETTLING,
    WATCHED_FOR,
    DeployWait,
    LineageHold,
    Outcome,
    Relation,
    Untraced,
)
from darner.records.skips import SkipCode
from darner.records.statuses import RunStatus
from darner.redaction.redactor import Redactor
from darner.runs.lineages import Lineage, lineages_of, tie_of
from darner.store.database import AnyRow, among
from darner.store.tables.lineage import lineage_runs, watches
from darner.store.tables.runs import runs

_BY_HAND = (DeployWait.MANUAL_DEPLOY, DeployWait.UNVERIFIED_DEPLOY)


class WhyNotLive(BaseModel):
    code: DeployWait
    message: str
    remedy: str


class FixOutcome(BaseModel):
    state: Outcome
    watched_until: Moment
    follow_ups: int = Field(description="The runs that are linked to the fix.")


class RunLineage(BaseModel):
    id: Uuid = Field(description="Its root run.")
    parent_run_id: Uuid | None
    depth: int
    relation: Relation | None
    covered_by: Uuid | None
    state: Literal["open", "held"]
    hold_reason: LineageHold | None
    pull_requests_opened: int
    pull_request_cap: int = PULL_REQUEST_CAP


class RunRevert(BaseModel):
    """The run that reverts this run's fix, or the fix that caused this run's error."""

    run_id: Uuid
    status: RunStatus
    pull_request_state: str
    pull_request_skipped: SkipCode | None


class LineageEvidence(BaseModel):
    link: Literal["traced", "display"] = Field(description="`display` joins no lineage.")
    fix_run_id: Uuid
    untraced: Untraced | None = Field(description="Why the link is only shown.")
    deployment_id: Uuid | None
    commit_sha: str | None
    occurred_at: Moment | None = Field(description="The occurrence that was judged.")
    files: list[str]
    functions: list[str]


def add_aftermaths(connection: Connection, shown: Mapping[str, Json]) -> None:
    """Gives each run's fields, by its id, whichever it has of the views above."""
    for run_id, found in _aftermaths(connection, list(shown)).items():
        if run := shown.get(run_id):
            run.update(found)
            if "deployed_at" in run:
                run["pull_request"]["deployed_at"] = run.pop("deployed_at")
            if (wait := run.get("deploy_wait")) and wait.code in _BY_HAND:
                run["merge"]["reason"] = DeployWait.MANUAL_DEPLOY


def _aftermaths(connection: Connection, run_ids: Collection[str]) -> dict[str, Json]:
    tie, watch = lineage_runs.c, watches.c
    joined = select(lineage_runs).where(tie.lineage_id.is_not(None))
    ties = connection.execute(joined.where(among(connection, tie.run_id, run_ids))).all()
    children = select(func.count()).where(
        tie.parent_id == watch.run_id, tie.lineage_id.is_not(None)
    )
    facts = watch["run_id", "waiting", "deployed_at", "outcome", "revert_id"]
    shown = select(*facts, children.scalar_subquery().label("follow_ups"))
    wanted = {*run_ids, *(row.parent_id for row in ties if row.parent_id)}
    fixes = connection.execute(shown.where(among(connection, watch.run_id, wanted))).all()
    found = {fix.run_id: _fate(fix) for fix in fixes}
    reverts = _reverts(connection, {fix.revert_id: fix.run_id for fix in fixes if fix.revert_id})
    lineages = lineages_of(connection, {row.lineage_id for row in ties}) if ties else {}
    for row in ties:
        cause = row.parent_id if row.relation == Relation.REGRESSION else None
        revert = reverts.get(row.run_id) or reverts.get(cause or "")
        place = _place(row, lineages[row.lineage_id])
        found.setdefault(row.run_id, {}).update(lineage=place, revert=revert)
    return found


def evidence_of(connection: Connection, run_id: str, redactor: Redactor) -> Json | None:
    tie = tie_of(connection, run_id)
    if tie is None or tie.evidence is None:
        return None
    link: Literal["traced", "display"] = "traced" if tie.lineage_id else "display"
    evidence = LineageEvidence(link=link, fix_run_id=tie.parent_id, **tie.evidence)
    return dict(hide_fields(evidence.model_dump(mode="json"), redactor))


def _fate(fix: AnyRow) -> Json:
    found = {"deployed_at": fix.deployed_at}
    if fix.waiting:
        code = DeployWait(fix.waiting)
        found["deploy_wait"] = WhyNotLive(code=code, **explained(code))
    if fix.outcome:
        until = fix.deployed_at + SETTLING + WATCHED_FOR
        outcome = FixOutcome(state=fix.outcome, watched_until=until, follow_ups=fix.follow_ups)
        found["fix_outcome"] = outcome
    return found


def _place(tie: AnyRow, lineage: Lineage) -> RunLineage:
    return RunLineage(
        id=lineage.id,
        parent_run_id=tie.parent_id,
        depth=tie.depth,
        relation=tie.relation,
        covered_by=tie.covered_by,
        state="held" if lineage.hold else "open",
        hold_reason=lineage.hold,
        pull_requests_opened=lineage.pull_requests_opened,
    )


def _reverts(connection: Connection, fixes: dict[str, str]) -> dict[str, RunRevert]:
    """By the fix's run. `fixes` has that for each revert's run."""
    facts = runs.c["status", "pull_request_state", "pull_request_skipped"]
    wanted = select(runs.c.id.label("run_id"), *facts).where(runs.c.id.in_(fixes))
    rows = connection.execute(wanted) if fixes else ()
    return {fixes[row.run_id]: RunRevert(**row._asdict()) for row in rows}
