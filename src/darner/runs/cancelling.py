"""Cancels runs. The worker watches the row of a run that it works on, and stops."""

from sqlalchemy import ColumnElement, Connection, and_, exists, select

from darner.projects.access import Caller, Right, authorise
from darner.projects.audit import audit
from darner.projects.instance import Instance
from darner.projects.projects import lock_project
from darner.records.failures import FailureCode
from darner.records.refusals import Conflict, RefusalCode
from darner.records.statuses import IN_PROGRESS, WORKING, IssueStatus, RunStatus
from darner.runs.eligibility import AUTOMATIC
from darner.runs.endings import finish_run
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs

_UNWANTED = and_(
    runs.c.status == RunStatus.QUEUED,
    runs.c.trigger.in_(AUTOMATIC),
    exists().where(issues.c.id == runs.c.issue_id, issues.c.status != IssueStatus.OPEN),
)
_TO_WITHDRAW = select(runs.c.project_id, runs.c.issue_id).where(_UNWANTED)


def cancel_runs(
    connection: Connection,
    project_id: str,
    code: FailureCode,
    now: float,
    issue_id: str | None = None,
) -> int:
    """How many were queued or working. A fix that awaits approval stays."""
    of_issue = [runs.c.issue_id == issue_id] if issue_id else []
    unfinished = runs.c.status.in_((RunStatus.QUEUED, *WORKING))
    return _cancel(connection, project_id, code, now, unfinished, *of_issue)


def after_issue_closed(connection: Connection, project_id: str, issue_id: str, now: float) -> int:
    """Call it once the issue is resolved or ignored. A run that a person asked for goes on."""
    of_issue = runs.c.issue_id == issue_id
    return _cancel(connection, project_id, FailureCode.ISSUE_CLOSED, now, of_issue, _UNWANTED)


def withdraw_runs(instance: Instance) -> None:
    """Periodic: does the same for every closed issue, whoever closed it."""
    with instance.database.read() as connection:
        found = connection.execute(_TO_WITHDRAW).all()
    for project_id, issue_id in found:
        with instance.database.write() as connection:
            after_issue_closed(connection, project_id, issue_id, instance.now())


def cancel_run(connection: Connection, caller: Caller, run_id: str, now: float) -> None:
    """Cancelling a second time changes nothing."""
    this = runs.c.id == run_id
    project_id = connection.execute(select(runs.c.project_id).where(this)).scalar_one()
    authorise(connection, caller, project_id, Right.DECIDE)
    unfinished = runs.c.status.in_(IN_PROGRESS)
    if _cancel(connection, project_id, FailureCode.CANCELLED, now, this, unfinished):
        audit(connection, caller, "run.cancel", now, project_id=project_id, target_id=run_id)
    if connection.scalar(select(runs.c.status).where(this)) != RunStatus.CANCELLED:
        raise Conflict.of(RefusalCode.RUN_FINISHED)


def _cancel(
    connection: Connection,
    project_id: str,
    code: FailureCode,
    now: float,
    *which: ColumnElement[bool],
) -> int:
    lock_project(connection, project_id)
    own = and_(runs.c.project_id == project_id, *which)
    return len(finish_run(connection, own, RunStatus.CANCELLED, now, failure_code=code))
