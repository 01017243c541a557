"""Sends a run's saved fix back to the worker, which publishes it without asking a model."""

from dataclasses import replace

from sqlalchemy import Connection, select, update

from darner.delivery.approval.deciding import audit_run, run_to_decide
from darner.delivery.handover.progress import note_progress, progress_of
from darner.delivery.pulls.rows import change_pull, pull_of
from darner.projects.access import Caller, Right
from darner.projects.binding import BlockerCode, blocker_of
from darner.projects.links import Link, link_of
from darner.projects.locations import locate
from darner.projects.settings import settings_of
from darner.records.failures import FailureCode
from darner.records.pulls import PullState
from darner.records.refusals import Conflict, RefusalCode
from darner.records.skips import SkipCode
from darner.records.statuses import IN_PROGRESS, RunStatus
from darner.records.storing import to_document
from darner.runs.brief import brief_of
from darner.runs.reasons import NoRunCode
from darner.runs.results import result_of
from darner.store.tables.pull_requests import handovers
from darner.store.tables.runs import RunRow, run_briefs, runs


def publish_again(connection: Connection, caller: Caller, run_id: str, now: float) -> None:
    """Every rule and setting applies anew, approval included."""
    run = run_to_decide(connection, caller, run_id, Right.DECIDE)
    if run.status in IN_PROGRESS:
        raise Conflict.of(NoRunCode.RUN_IN_PROGRESS)
    result, pull_id = result_of(connection, run_id), progress_of(connection, run_id).revises
    was_stopped = run.pull_request_skipped or run.failure_code
    if not (result and result.fix and was_stopped):
        raise Conflict.of(RefusalCode.NOTHING_TO_PUBLISH)
    if pull_id:
        _resume_revision(connection, run, pull_id)
    requeue(connection, run, now, attempts=0)
    audit_run(connection, caller, "run.publish", run, now)


def requeue(connection: Connection, run: RunRow, now: float, *, attempts: int) -> None:
    link, brief = require_bound(connection, run), brief_of(connection, run.id)
    assert brief
    rebound = to_document(replace(brief, repository=link.identity))
    connection.execute(update(run_briefs).filter_by(run_id=run.id).values(brief=rebound))
    blank = ("finished_at", "failure_code", "failure_detail", "pull_request_skipped", "skip_remedy")
    queued = {"status": RunStatus.QUEUED, "not_before": now, "attempts": attempts}
    connection.execute(update(runs).filter_by(id=run.id).values(dict.fromkeys(blank) | queued))
    note_progress(connection, run.id, look_at=None, held_workflows=None)


def require_bound(connection: Connection, run: RunRow) -> Link:
    """The link, if darner is on for the fix's repository and no other run has the issue."""
    project_id, brief = run.project_id, brief_of(connection, run.id)
    link, blocker = link_of(connection, project_id), blocker_of(connection, project_id)
    if not settings_of(connection, project_id).enabled:
        raise Conflict.of(FailureCode.DARNER_DISABLED)
    if blocker and blocker.stops_runs:
        raise Conflict(blocker.message, "Then try again.", BlockerCode.REPOSITORY_REQUIRED)
    if not (link and brief and _is_same(link, brief.repository or "")):
        raise Conflict.of(SkipCode.REPOSITORY_CHANGED)
    others = select(runs.c.id).where(runs.c.id != run.id, runs.c.status.in_(IN_PROGRESS))
    if connection.scalar(others.filter_by(issue_id=run.issue_id)):
        raise Conflict.of(NoRunCode.RUN_IN_PROGRESS)
    return link


def _is_same(link: Link, identity: str) -> bool:
    """Adding a forge account, or installing the App again, gives a repository a new identity."""
    known = link.identity, link.repository_key, locate(link.url).identity
    return identity in known or replace(link, identity=identity).repository_key in known


def _resume_revision(connection: Connection, run: RunRow, pull_id: str) -> None:
    later = select(runs.c.id).join(handovers).where(runs.c.id != run.id)
    later = later.where(handovers.c.revises == pull_id, runs.c.created_at >= run.created_at)
    pull = pull_of(connection, pull_id)
    if connection.scalar(later) or not (pull and pull.state == PullState.OPEN):
        raise Conflict.of(RefusalCode.NOTHING_TO_PUBLISH)
    change_pull(connection, pull_id, revision_id=run.id)
