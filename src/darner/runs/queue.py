"""Which queued runs go next, and what the others wait for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, func, select, update

from darner.projects.controls import controls_of
from darner.projects.instance import Instance
from darner.records.codes import FailureCode
from darner.records.statuses import WORKING, Autonomy, RunStatus
from darner.runs.eligibility import AUTOMATIC
from darner.runs.pull_limit import full_projects
from darner.runs.spending import model_is_priced, room_today
from darner.store.locks import Lock, take_turn
from darner.store.tables.runs import run_results, runs

_WAITS = (
    FailureCode.FEATURE_PAUSED,
    FailureCode.FEATURE_UNAVAILABLE,
    FailureCode.PULL_REQUEST_LIMIT,
    FailureCode.SPEND_LIMIT,
)


@dataclass(frozen=True)
class Queued:
    """A run that has its result only waits to be published, and needs no model."""

    id: str
    project_id: str
    public: bool
    has_result: bool
    created_at: float
    failure_code: str | None = None
    # Nobody asked for it, and it may open a pull request.
    is_capped: bool = False


@dataclass(frozen=True)
class Conditions:
    paused: bool = False
    has_model: bool = True
    has_budget: bool = True
    has_public_budget: bool = True
    full_projects: Collection[str] = ()


def wait_of(run: Queued, conditions: Conditions) -> FailureCode | None:
    if conditions.paused:
        return FailureCode.FEATURE_PAUSED
    if run.has_result:
        return None
    if not conditions.has_model:
        return FailureCode.FEATURE_UNAVAILABLE
    if run.is_capped and run.project_id in conditions.full_projects:
        return FailureCode.PULL_REQUEST_LIMIT
    has_budget = conditions.has_public_budget if run.public else conditions.has_budget
    return None if has_budget else FailureCode.SPEND_LIMIT


def next_runs(ready: Sequence[Queued], busy: Collection[str], at_once: int) -> list[Queued]:
    """One for each project that is not busy, oldest first. Public sources come last."""
    firsts: dict[str, Queued] = {}
    for run in sorted(ready, key=lambda r: (not r.has_result, r.public, r.created_at, r.id)):
        if run.project_id not in busy:
            firsts.setdefault(run.project_id, run)
    return list(firsts.values())[: max(0, at_once - len(busy))]


def claim_runs(instance: Instance) -> None:
    """Move the next runs out of the queue. It writes only when there is something to change."""
    with instance.database.read() as connection:
        if _changes(instance, connection) == ([], {}):
            return
    with instance.database.write() as connection:
        take_turn(connection, Lock.QUEUE)
        going, waits = _changes(instance, connection)
        queued = update(runs).where(runs.c.status == RunStatus.QUEUED)
        for run_id, code in waits.items():
            noted = queued.values(failure_code=code, failure_detail=None)
            connection.execute(noted.where(runs.c.id == run_id))
        connection.execute(
            queued.where(runs.c.id.in_(going)).values(
                status=RunStatus.DIAGNOSING,
                claims=runs.c.claims + 1,
                started_at=func.coalesce(runs.c.started_at, instance.now()),
                failure_code=None,
                failure_detail=None,
            )
        )


def claimed_runs(connection: Connection) -> list[tuple[str, int, str]]:
    """Each one's id, the number of its claim, and its project."""
    working = select(runs.c.id, runs.c.claims, runs.c.project_id).where(runs.c.status.in_(WORKING))
    return [(row.id, row.claims, row.project_id) for row in connection.execute(working)]


def _changes(
    instance: Instance, connection: Connection
) -> tuple[list[str], Mapping[str, FailureCode | None]]:
    now, has_result = instance.now(), run_results.c.run_id.is_not(None)
    facts = runs.c.id, runs.c.project_id, runs.c.public, has_result, runs.c.created_at
    unasked = runs.c.trigger.in_(AUTOMATIC)
    is_capped = unasked & (runs.c.autonomy != Autonomy.DIAGNOSE_ONLY)
    due = select(*facts, runs.c.failure_code, is_capped).outerjoin(run_results)
    due = due.where(runs.c.status == RunStatus.QUEUED, runs.c.not_before <= now)
    if not (queued := [Queued(*row) for row in connection.execute(due)]):
        return [], {}
    full = full_projects(connection, {run.project_id for run in queued if run.is_capped})
    conditions = replace(conditions_of(connection, now), full_projects=full)
    waits = {run: wait_of(run, conditions) for run in queued}
    busy = {project for _, _, project in claimed_runs(connection)}
    ready = [run for run in queued if not waits[run]]
    going = next_runs(ready, busy, instance.configuration.projects_at_once)
    return [run.id for run in going], {
        run.id: wait
        for run, wait in waits.items()
        if wait != run.failure_code and (wait or run.failure_code in _WAITS)
    }


def conditions_of(connection: Connection, now: float) -> Conditions:
    controls = controls_of(connection)
    if (priced := model_is_priced(connection)) is None:
        return Conditions(controls.paused, has_model=False)
    own, public = (
        room_today(connection, controls, now, public=public, priced=priced).admits_a_run
        for public in (False, True)
    )
    return Conditions(controls.paused, True, own, public)
