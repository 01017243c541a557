"""Reads again the issues whose runs ended to wait, and starts or resolves what is due."""

from sqlalchemy import Connection, exists, select, update

from darner.delivery.lineage.remedies import Step, remedy_for, step_for
from darner.delivery.lineage.suspects import serving_of
from darner.delivery.lineage.tracing import Unsettled
from darner.issues.lookup import find_issue
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.projects import lock_project
from darner.records.lineage import WATCHED_FOR
from darner.records.skips import SkipCode
from darner.records.statuses import IN_PROGRESS, IssueStatus
from darner.records.times import DAY, MINUTE
from darner.runs.outcomes import Reason, resolve_as_of
from darner.runs.starting import start_follow_up
from darner.store.database import AnyRow
from darner.store.tables.lineage import lineage_runs
from darner.store.tables.runs import runs

READ_AGAIN = 5 * MINUTE
_WAITS = (SkipCode.LINEAGE_WAITING, SkipCode.LINEAGE_COVERED)


def end_waits(instance: Instance) -> None:
    """Periodic."""
    now = instance.now()
    facts = runs.c["project_id", "issue_id", "created_at", "pull_request_skipped"]
    due = select(lineage_runs, *facts).join(runs).where(lineage_runs.c.next_check_at <= now)
    with instance.database.read() as connection:
        ties = connection.execute(due.where(runs.c.status.not_in(IN_PROGRESS))).all()
    for tie in ties:
        with instance.database.write() as connection:
            lock_project(connection, tie.project_id)
            again = _read(connection, tie, now) if _still_waits(connection, tie) else None
            own = update(lineage_runs).filter_by(run_id=tie.run_id)
            connection.execute(own.values(next_check_at=again))


def _still_waits(connection: Connection, tie: AnyRow) -> bool:
    """Unless it was cancelled, or a later run has taken the issue over."""
    others = runs.c.issue_id == tie.issue_id, runs.c.id != tie.run_id
    later = exists().where(*others, runs.c.created_at > tie.created_at)
    return tie.pull_request_skipped in _WAITS and not connection.scalar(select(later))


def _read(connection: Connection, tie: AnyRow, now: float) -> float | None:
    issue = find_issue(connection, tie.issue_id)
    if issue.status == IssueStatus.RESOLVED:
        return None
    if tie.lineage_id is None:
        link = link_of(connection, tie.project_id)
        serving = link and serving_of(connection, link, issue, now)
        if isinstance(serving, Unsettled):
            return serving.ask_at
        return start_follow_up(connection, tie.project_id, issue.id, now)
    remedy = remedy_for(connection, tie.parent_id, issue, now)
    step = step_for(remedy, issue.last_seen_at, now)
    if step is Step.WAIT:
        return now + READ_AGAIN
    if not (step is Step.COVERED and tie.covered_by and remedy and remedy.settled_at):
        return start_follow_up(connection, tie.project_id, issue.id, now)
    if now < (end := remedy.settled_at + WATCHED_FOR):
        return min(now + DAY, end)
    resolve_as_of(connection, tie.run_id, remedy.settled_at, Reason.COVERED, now)
    return None
