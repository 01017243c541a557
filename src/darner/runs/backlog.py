"""The recurring errors that have had no run: what turning darner on starts, and what it costs."""

from dataclasses import replace

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, TextClause, func, select

from darner.issues.summaries import IssueSummary, issue_summaries
from darner.projects.controls import Controls, controls_of
from darner.projects.instance import Instance
from darner.projects.secrets import redactor_for
from darner.records.statuses import RunStatus, RunTrigger
from darner.records.times import DAY
from darner.runs.eligibility import (
    AUTOMATIC,
    WITHDRAWN,
    ProjectSnapshot,
    decide,
)
from darner.runs.snapshots import issue_snapshots, project_snapshot
from darner.runs.spending import model_is_priced
from darner.store.tables.issues import IS_RECURRING, issues
from darner.store.tables.runs import runs

RUNS_ON_ENABLING = 5
RECENT = 7 * DAY
MAX_LISTED = 20
_NEWEST = (
    select(issues.c.id)
    .order_by(issues.c.last_seen_at.desc(), issues.c.id.desc())
    .with_hint(issues, "INDEXED BY issues_by_last_seen_at", "sqlite")
)
_COUNT = select(func.count(issues.c.id)).with_hint(issues, "INDEXED BY issues_recurring", "sqlite")

_WITHDRAWN = runs.c.started_at.is_(None) & func.coalesce(runs.c.failure_code, "").in_(WITHDRAWN)
# The status is in the index, so only a cancelled run's row is read.
_COUNTS = (runs.c.status != RunStatus.CANCELLED) | ~_WITHDRAWN
_HAS_RUN = (
    select(runs.c.id)
    .where(runs.c.project_id == issues.c.project_id, runs.c.issue_id == issues.c.id, _COUNTS)
    .with_hint(runs, "INDEXED BY runs_by_issue", "sqlite")
    .exists()
)


class Ceiling(BaseModel):
    """The most that can be spent: in dollars, or in tokens with a model that has no price."""

    cost_usd: float
    unpriced_tokens: int


class Waiting(BaseModel):
    count: int
    issues: list[IssueSummary] = Field(description=f"The {MAX_LISTED} most recently seen.")
    at_most: Ceiling


class Backlog(BaseModel):
    enabled: bool
    priced: bool | None = Field(description="Whether the model has a price. Null with no model.")
    starts_now: Waiting = Field(description="When the owner turns darner on. Empty while it is on.")
    when_seen_again: Waiting
    daily_limit: Ceiling = Field(description="For all projects together.")


def backlog_of(instance: Instance, project_id: str) -> Backlog:
    redactor, now = redactor_for(instance, project_id), instance.now()
    with instance.database.read() as connection:
        project, controls = project_snapshot(connection, project_id, now), controls_of(connection)
        enabled = project.settings.enabled
        turned_on = replace(project, settings=project.settings.model_copy(update={"enabled": True}))
        chosen = [] if enabled else started_by_enabling(connection, project_id, turned_on, now)
        recurring = _recurring(project_id, project)
        count = connection.execute(_COUNT.where(*recurring, ~_HAS_RUN)).scalar_one() - len(chosen)
        rest = _NEWEST.where(*recurring, ~_HAS_RUN, issues.c.id.not_in(chosen))
        later = connection.scalars(rest.limit(MAX_LISTED)).all()
        shown = issue_summaries(connection, [*chosen, *later], redactor)
        priced = model_is_priced(connection)
    return Backlog(
        enabled=enabled,
        priced=priced,
        starts_now=_waiting(len(chosen), [shown[one] for one in chosen], controls),
        when_seen_again=_waiting(count, [shown[one] for one in later], controls),
        daily_limit=Ceiling(
            cost_usd=controls.daily_cost_usd, unpriced_tokens=controls.daily_unpriced_tokens
        ),
    )


def _waiting(count: int, listed: list[IssueSummary], controls: Controls) -> Waiting:
    cost, tokens = round(count * controls.run_cost_usd, 6), count * controls.run_unpriced_tokens
    return Waiting(
        count=count, issues=listed, at_most=Ceiling(cost_usd=cost, unpriced_tokens=tokens)
    )


def started_by_enabling(
    connection: Connection, project_id: str, project: ProjectSnapshot, now: float
) -> list[str]:
    """Their ids, most recently seen first."""
    queued = select(func.count()).where(
        runs.c.project_id == project_id,
        runs.c.status == RunStatus.QUEUED,
        runs.c.trigger.in_(AUTOMATIC),
    )
    room = RUNS_ON_ENABLING - connection.execute(queued).scalar_one()
    recent = _NEWEST.where(
        *_recurring(project_id, project), ~_HAS_RUN, issues.c.last_seen_at >= now - RECENT
    )
    candidates = connection.scalars(recent.limit(100)).all()
    snapshots = issue_snapshots(connection, candidates)
    chosen: list[str] = []
    for issue in (snapshots[one] for one in candidates if one in snapshots):
        if len(chosen) < room and not decide(project, issue, RunTrigger.BACKLOG, now):
            chosen.append(issue.id)
            public = [*project.public_starts, now] if issue.public else project.public_starts
            project = replace(project, starts=[*project.starts, now], public_starts=public)
    return chosen


def _recurring(project_id: str, project: ProjectSnapshot) -> list[ColumnElement[bool] | TextClause]:
    """Narrows the search. `decide` has the last word on each run."""
    environments = project.settings.environments
    return [issues.c.project_id == project_id, issues.c.environment.in_(environments), IS_RECURRING]
