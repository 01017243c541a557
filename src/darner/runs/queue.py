"""Which queued runs go next, and what the others wait for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from sqlalchemy import Connection, Select, bindparam, func, select, update

from darner.projects.controls import controls_of
from darner.projects.instance import Instance
from darner.projects.runners import lacks_runner
from darner.records.failures import FailureCode
from darner.records.statuses import WORKING, Autonomy, RunStatus, RunTrigger
from darner.records.ways import BACKGROUND, Mode, Way, way_of
from darner.runs.capacity import capacity
from darner.runs.eligibility import AUTOMATIC
from darner.runs.pull_limit import PullCaps
from darner.runs.quality_limits import has_spent_the_day
from darner.runs.spending import model_is_priced, room_today
from darner.store.locks import Lock, take_turn
from darner.store.tables.issues import issues
from darner.store.tables.runs import run_results, runs

_WAITS = (
    FailureCode.FEATURE_PAUSED,
    FailureCode.FEATURE_UNAVAILABLE,
    FailureCode.PULL_REQUEST_LIMIT,
    FailureCode.RUNNER_UNAVAILABLE,
    FailureCode.SPEND_LIMIT,
)
# No maintainer asked for these.
_UNASKED = (*AUTOMATIC, RunTrigger.MENTION)
_IS_QUEUED = runs.c.status == RunStatus.QUEUED
_CLAIMED = select(*runs.c["id", "claims", "project_id"]).where(runs.c.status.in_(WORKING))
_IN_BACKGROUND = issues.c.channel.in_(BACKGROUND) & (runs.c.trigger != RunTrigger.REVISION)


@dataclass(frozen=True)
class Queued:
    """A run that has its result only waits to be published, and needs no model."""

    id: str
    project_id: str
    public: bool
    has_result: bool
    created_at: float
    failure_code: str | None = None
    in_background: bool = False
    only_diagnoses: bool = False
    # The limit of its project's that it has met.
    limit: FailureCode | None = None


@dataclass(frozen=True)
class Conditions:
    paused: bool = False
    has_model: bool = True
    has_budget: bool = True
    has_public_budget: bool = True
    lacks_runner: bool = False


def wait_of(run: Queued, conditions: Conditions) -> FailureCode | None:
    if conditions.paused:
        return FailureCode.FEATURE_PAUSED
    has_asked_for_one = run.failure_code == FailureCode.RUNNER_UNAVAILABLE
    needs_runner = has_asked_for_one or not (run.has_result or run.only_diagnoses)
    if conditions.lacks_runner and needs_runner:
        return FailureCode.RUNNER_UNAVAILABLE
    if run.has_result:
        return run.limit
    if not conditions.has_model:
        return FailureCode.FEATURE_UNAVAILABLE
    has_budget = conditions.has_public_budget if run.public else conditions.has_budget
    return run.limit or (None if has_budget else FailureCode.SPEND_LIMIT)


def next_runs(ready: Sequence[Queued], busy: Collection[str], at_once: int) -> list[Queued]:
    """One for each project that is not busy, oldest first. Public sources, then findings, last."""
    firsts: dict[str, Queued] = {}
    for run in sorted(ready, key=_place):
        if run.project_id not in busy:
            firsts.setdefault(run.project_id, run)
    return list(firsts.values())[: max(0, at_once - len(busy))]


def _place(run: Queued) -> tuple[bool, bool, bool, float, str]:
    return run.in_background, not run.has_result, run.public, run.created_at, run.id


def claim_runs(instance: Instance) -> None:
    """Move the next runs out of the queue. It writes only when there is something to change."""
    with instance.database.read() as connection:
        if _changes(instance, connection) == ([], {}):
            return
    with instance.database.write() as connection:
        take_turn(connection, Lock.QUEUE)
        going, waits = _changes(instance, connection)
        queued = update(runs).where(_IS_QUEUED)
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
    return [(row.id, row.claims, row.project_id) for row in connection.execute(_CLAIMED)]


def _changes(
    instance: Instance, connection: Connection
) -> tuple[list[str], Mapping[str, FailureCode | None]]:
    now = instance.now()
    if not (queued := _due(connection, now)):
        return [], {}
    lacks_one = lacks_runner(connection, instance.configuration, now)
    conditions = replace(conditions_of(connection, now), lacks_runner=lacks_one)
    waits = {run: wait_of(run, conditions) for run in queued}
    busy = {project for _, _, project in claimed_runs(connection)}
    # A live run that is about to try again keeps its project's turn.
    retrying = select(runs.c.project_id).join(issues, issues.c.id == runs.c.issue_id)
    retrying = retrying.where(_IS_QUEUED, runs.c.not_before > now, ~_IN_BACKGROUND)
    kept = set(connection.scalars(retrying))
    ready = [r for r in queued if not (waits[r] or (r.in_background and r.project_id in kept))]
    at_once = capacity(connection) or instance.configuration.projects_at_once
    going = next_runs(ready, busy, at_once)
    return [run.id for run in going], {
        run.id: wait
        for run, wait in waits.items()
        if wait != run.failure_code and (wait or run.failure_code in _WAITS)
    }


def _due(connection: Connection, now: float) -> list[Queued]:
    rows: Sequence[Any] = connection.execute(_due_query(), {"now": now}).all()
    if not rows:
        return []
    caps = PullCaps(connection, {row.project_id for row in rows})
    limit, queued = cache(partial(_limit, connection, now, caps)), []
    for row in rows:
        run, (channel, unasked, may_open) = Queued(*row[:-3]), row[-3:]
        met = limit(run.project_id, way_of(channel), unasked, may_open, run.has_result)
        queued.append(replace(run, limit=met))
    return queued


@cache
def _due_query() -> Select[*tuple[Any, ...]]:
    """A `Queued` up to its limit, and then what `_limit` needs."""
    has_result = run_results.c.run_id.is_not(None)
    facts = *runs.c["id", "project_id", "public"], has_result, *runs.c["created_at", "failure_code"]
    opens = (runs.c.autonomy != Autonomy.DIAGNOSE_ONLY) & (runs.c.trigger != RunTrigger.REVISION)
    kind = issues.c.channel, runs.c.trigger.in_(_UNASKED), opens
    traits = _IN_BACKGROUND, runs.c.autonomy == Autonomy.DIAGNOSE_ONLY
    due = select(*facts, *traits, *kind).join_from(runs, issues).outerjoin(run_results)
    return due.where(_IS_QUEUED, runs.c.not_before <= bindparam("now"))


def _limit(
    connection: Connection,
    now: float,
    caps: PullCaps,
    project_id: str,
    way: Way,
    unasked: bool,
    may_open: bool,
    has_result: bool,
) -> FailureCode | None:
    """Code Quality's limits hold whoever asked, and its cap holds a finished fix too."""
    is_quality = way.mode is Mode.CODE_QUALITY
    is_capped = may_open and (is_quality or (unasked and not has_result))
    if is_capped and caps.is_full(project_id, way, drafts=not has_result):
        return FailureCode.PULL_REQUEST_LIMIT
    if has_result:
        return None
    if is_quality:
        has_spent = has_spent_the_day(connection, project_id, now)
    else:
        has_spent = way.in_background and unasked and _is_half_spent(connection, now)
    return FailureCode.SPEND_LIMIT if has_spent else None


def _is_half_spent(connection: Connection, now: float) -> bool:
    """A scanner's findings must leave some of the day's budget for production's errors."""
    priced = bool(model_is_priced(connection))
    room = room_today(connection, controls_of(connection), now, public=False, priced=priced)
    return room.left <= room.budget / 2


def conditions_of(connection: Connection, now: float) -> Conditions:
    controls = controls_of(connection)
    if (priced := model_is_priced(connection)) is None:
        return Conditions(controls.paused, has_model=False)
    own, public = (
        room_today(connection, controls, now, public=public, priced=priced).admits_a_run
        for public in (False, True)
    )
    return Conditions(controls.paused, True, own, public)
