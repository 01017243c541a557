"""Queues a run on one issue, if the rules let one start."""

from typing import Any

from sqlalchemy import Connection, insert, update

from darner.issues.lookup import find_issue, issue_in
from darner.issues.told import Novelty, Recorded, told_of
from darner.projects.projects import lock_project
from darner.records.refusals import Conflict, Limited, NotFound, Refusal, RefusalCode
from darner.records.statuses import RunStatus, RunTrigger
from darner.records.times import HOUR, iso
from darner.records.ways import Start, way_of
from darner.runs.eligibility import decide
from darner.runs.reasons import NoRun, NoRunCode
from darner.runs.snapshots import issue_snapshots, project_snapshot
from darner.runs.targets import add_target
from darner.store.columns import new_id
from darner.store.database import upsert
from darner.store.tables.issues import issues
from darner.store.tables.runs import run_resources, runs

_LIMITS = (NoRunCode.ISSUE_LIMIT, NoRunCode.PROJECT_LIMIT, NoRunCode.PUBLIC_LIMIT)
_NOT_FROM_HERE = {Start.REQUESTED: NoRunCode.ON_REQUEST, Start.NEVER: NoRunCode.REVERT}


def start_run(
    connection: Connection,
    project_id: str,
    issue_id: str,
    now: float,
    trigger: RunTrigger = RunTrigger.PERSON,
    started_by: str | None = None,
) -> str | NoRun:
    """The id of the queued run, or why there is none."""
    lock_project(connection, project_id)
    issue = issue_snapshots(connection, [issue_id]).get(issue_id)
    if not issue or issue.project_id != project_id:
        raise NotFound.of(RefusalCode.ISSUE_NOT_FOUND)
    project = project_snapshot(connection, project_id, now)
    if no_run := decide(project, issue, trigger, now):
        return no_run
    told = told_of(connection, issue_id)
    queued = queue_run(
        connection,
        now,
        project_id=project_id,
        issue_id=issue_id,
        resource_id=issue.resource_id,
        trigger=trigger,
        started_by=started_by,
        autonomy=project.settings.autonomy,
        public=issue.public,
        category=told.finding.category if told and told.finding else None,
    )
    if queued and told and told.target and trigger is not RunTrigger.REVISION:
        add_target(connection, queued, told.target)
    return queued or NoRun(NoRunCode.RUN_IN_PROGRESS)


def start_told(
    connection: Connection, recorded: Recorded, now: float, started_by: str | None = None
) -> str | NoRun:
    """The run that a told issue calls for. Telling it again starts no second one.

    A finding that meets a run limit starts by itself later, and its NoRun is `postponed`.
    """
    issue = find_issue(connection, recorded.issue_id)
    way, own = way_of(issue.channel), update(issues).filter_by(id=issue.id)
    if way.is_automatic and recorded.novelty is not Novelty.SILENCED:
        connection.execute(own.values(consider_at=now))
    started = start_run(connection, issue.project_id, issue.id, now, way.trigger, started_by)
    again = started.retry_at if isinstance(started, NoRun) and started.postponed else None
    connection.execute(own.values(consider_at=again))
    return started


def queue_run(connection: Connection, now: float, **columns: Any) -> str | None:
    """It asks no rule. None when the issue has a run in progress, which an index decides."""
    times = {"created_at": now, "not_before": now}
    run = upsert(connection, runs).values(id=new_id(), status=RunStatus.QUEUED, **times, **columns)
    if not (run_id := connection.scalar(run.on_conflict_do_nothing().returning(runs.c.id))):
        return None
    touched = {"run_id": run_id, "resource_id": columns["resource_id"], "roles": ["issue"]}
    connection.execute(insert(run_resources).values(touched))
    return str(run_id)


def start_follow_up(
    connection: Connection, project_id: str, issue_id: str, now: float
) -> float | None:
    """When to try again, if no run started and one may yet."""
    started = start_run(connection, project_id, issue_id, now, RunTrigger.FOLLOW_UP)
    if not isinstance(started, NoRun):
        return None
    is_passing = started.code is NoRunCode.RUN_IN_PROGRESS or not isinstance(
        started.code, NoRunCode
    )
    return started.retry_at or (now + HOUR if is_passing else None)


def may_start(channel: str) -> bool:
    """Whether `start_for_person` takes an issue that came this way."""
    return way_of(channel).start not in _NOT_FROM_HERE


def start_for_person(
    connection: Connection, project_id: str, issue_id: str, name: str, now: float
) -> str:
    """The run's id. Raises a Refusal when there is none."""
    issue = issue_in(connection, project_id, issue_id)
    if code := _NOT_FROM_HERE.get(way_of(issue.channel).start):
        raise Conflict.of(code)
    started = start_run(connection, project_id, issue.id, now, RunTrigger.PERSON, name)
    if isinstance(started, NoRun):
        raise _refusal(started, now)
    return started


def _refusal(no_run: NoRun, now: float) -> Refusal:
    code, message = no_run.code, no_run.message
    if code in _LIMITS and no_run.retry_at:
        return Limited(
            message, f"Try again at {iso(no_run.retry_at)}.", code, no_run.retry_at - now
        )
    if no_run.run_id:
        return Conflict(message, f"Follow it with `darner show {no_run.run_id}`.", code)
    return Conflict(message, no_run.remedy, code)


def why_no_run(connection: Connection, issue_id: str, now: float) -> NoRun | None:
    """None when a run is about to start, or there is no such issue."""
    if not (issue := issue_snapshots(connection, [issue_id]).get(issue_id)):
        return None
    return decide(project_snapshot(connection, issue.project_id, now), issue, RunTrigger.EVENT, now)
