"""Starts and cancels runs as darner, or Code Quality, is turned on and off."""

from dataclasses import replace

from sqlalchemy import Connection, select

from darner.projects.access import Caller, Right, may
from darner.projects.projects import lock_project
from darner.projects.settings import Settings
from darner.records.failures import FailureCode
from darner.records.statuses import IN_PROGRESS, RunTrigger
from darner.records.ways import CODE_QUALITY
from darner.runs.backlog import started_by_enabling
from darner.runs.cancelling import cancel_runs
from darner.runs.snapshots import project_snapshot
from darner.runs.starting import start_run
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs


def after_settings_change(
    connection: Connection,
    project_id: str,
    before: Settings,
    after: Settings,
    caller: Caller,
    now: float,
) -> list[str]:
    """Call it once the change is saved. The ids of the runs that it starts."""
    if not (after.enabled and after.code_quality.enabled):
        _cancel_code_quality(connection, project_id, now)
    if before.enabled and not after.enabled:
        cancel_runs(connection, project_id, FailureCode.DARNER_DISABLED, now)
    if before.enabled or not after.enabled or not may(caller, project_id, Right.AUTHORISE):
        return []
    lock_project(connection, project_id)
    project = replace(project_snapshot(connection, project_id, now), settings=after)
    started = [
        start_run(connection, project_id, issue_id, now, RunTrigger.BACKLOG, caller.name)
        for issue_id in started_by_enabling(connection, project_id, project, now)
    ]
    return [run_id for run_id in started if isinstance(run_id, str)]


def _cancel_code_quality(connection: Connection, project_id: str, now: float) -> None:
    busy = select(issues.c.id).join(runs).where(runs.c.status.in_(IN_PROGRESS))
    own = busy.where(runs.c.project_id == project_id, issues.c.channel.in_(CODE_QUALITY))
    for issue_id in connection.scalars(own).all():
        cancel_runs(connection, project_id, FailureCode.CODE_QUALITY_DISABLED, now, issue_id)
