"""darner's record of a pull request, and of the run that it belongs to."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, bindparam, func, select, update

from darner.delivery.merging.records import NO_MERGE, merge_columns
from darner.delivery.watching.watches import after_ending
from darner.issues.milestones import Mark, mark_run
from darner.projects.projects import lock_project
from darner.publishing.outcomes import DraftReason, Opened
from darner.records.holds import Hold, HoldCode, hold, merged_holds
from darner.records.merging import MergeRecord
from darner.records.pulls import PullRequest, PullState
from darner.records.skips import SkipCode
from darner.records.statuses import IN_PROGRESS, CiState, MergeStatus, RunStatus
from darner.records.storing import from_document, to_document
from darner.records.times import MINUTE
from darner.runs.endings import finish_run
from darner.runs.outcomes import Kind, count_pull
from darner.store.database import upsert
from darner.store.tables.pull_requests import PullRow, handovers, pull_requests
from darner.store.tables.runs import RunRow, runs

# Time for a labeller, or a person, to hold the fix before CI runs it.
CI_DELAY = MINUTE

_OF_RUN = select(pull_requests).filter_by(run_id=bindparam("run_id"))
_STATE_MARKS = {
    PullState.OPEN: Mark.PULL_REOPENED,
    PullState.CLOSED: Mark.PULL_CLOSED,
    PullState.MERGED: Mark.PULL_MERGED,
}


def pull_of(connection: Connection, run_id: str) -> PullRow | None:
    return connection.execute(_OF_RUN, {"run_id": run_id}).first()


def opened_of(pull: PullRow) -> Opened:
    return from_document(pull.opened, Opened)


def change_pull(connection: Connection, run_id: str, **columns: Any) -> None:
    connection.execute(update(pull_requests).filter_by(run_id=run_id).values(columns))


def wake(connection: Connection, run_id: str, now: float) -> None:
    change_pull(connection, run_id, next_check_at=now)


def forget_ended_revision(connection: Connection, pull: PullRow) -> None:
    """A person may have queued it again since it was last read."""
    lock_project(connection, pull.project_id)
    status = connection.scalar(select(runs.c.status).where(runs.c.id == pull.revision_id))
    if status not in IN_PROGRESS:
        own = update(pull_requests).filter_by(run_id=pull.run_id, revision_id=pull.revision_id)
        connection.execute(own.values(revision_id=None))


def hold_reasons(holds: Iterable[Hold]) -> Any:
    """Whoever merges a fix sees its choices and its tests as they read it."""
    seen = (HoldCode.CHOICES_TO_CONFIRM, HoldCode.NO_TEST)
    others = (one for one in holds if one.code not in seen)
    return to_document(merged_holds([hold(HoldCode.PERSON_MERGES), *others]))


def record_opening(
    connection: Connection,
    run_id: str,
    repository: str,
    opened: Opened,
    now: float,
    merge: MergeRecord | None = None,
) -> None:
    """It needs no claim: the pull request exists, whatever became of the run meanwhile."""
    if (run := _locked_run(connection, run_id)) is None:
        return
    new = upsert(connection, pull_requests).values(
        run_id=run_id,
        project_id=run.project_id,
        issue_id=run.issue_id,
        repository=repository,
        number=opened.number,
        state=PullState.OPEN,
        draft=opened.draft,
        draft_reason=opened.draft_reason,
        opened_at=now,
        next_check_at=now + CI_DELAY,
        **_version(opened, now) | (merge_columns(merge) if merge else {}),
    )
    once = new.on_conflict_do_nothing(index_elements=["run_id"])
    if connection.scalar(once.returning(pull_requests.c.run_id)):
        shown = {"pull_request_state": PullState.OPEN, "pull_request_opened_at": now}
        finish_run(connection, runs.c.id == run_id, RunStatus.PR_OPEN, now, **shown)
        count_pull(connection, run_id, Kind.OPENED, now)
    _settle(connection, run_id)


def record_revision(
    connection: Connection, run_id: str, pull_id: str, opened: Opened, now: float
) -> None:
    """A revised fix is a person's to merge. It needs no claim either."""
    if _locked_run(connection, run_id):
        # One that was found after it had been given up is reported again.
        reported = func.coalesce(pull_requests.c.revision_id, run_id)
        change_pull(connection, pull_id, revision_id=reported, **_version(opened, now))
        wake(connection, pull_id, now)
        for concerned in (pull_id, run_id):
            mark_run(connection, concerned, Mark.PULL_REVISED, now)
        finish_run(connection, runs.c.id == run_id, RunStatus.COMPLETED, now)
        _settle(connection, run_id)


def record_reading(
    connection: Connection, pull: PullRow, read: PullRequest | None, now: float
) -> None:
    """What the forge says now. None when it no longer has the pull request."""
    lock_project(connection, pull.project_id)
    if read is None:
        _record_absence(connection, pull, now)
        return
    state = read.state
    # One that is reopened while the issue has another stays closed to darner.
    others = select(pull_requests.c.run_id).where(pull_requests.c.run_id != pull.run_id)
    same = {"issue_id": pull.issue_id, "repository": pull.repository, "state": PullState.OPEN}
    if state is PullState.OPEN and connection.scalar(others.filter_by(**same)):
        state = PullState.CLOSED
    change_pull(
        connection,
        pull.run_id,
        state=state,
        draft=read.draft,
        draft_reason=(pull.draft_reason or DraftReason.CONVERTED_TO_DRAFT) if read.draft else None,
        head=read.head_commit,
        merged_at=read.merged_at.timestamp() if read.merged_at else None,
        merge_commit=read.merge_commit,
    )
    _show_state(connection, pull, state, now)


def _record_absence(connection: Connection, pull: PullRow, now: float) -> None:
    state = PullState.MERGED if pull.merged_at else PullState.CLOSED
    change_pull(connection, pull.run_id, state=state)
    _show_state(connection, pull, state, now)


def with_commit(opened: Opened, commit: str) -> Opened:
    return replace(opened, commits=tuple(dict.fromkeys((*opened.commits, commit))))


def _version(opened: Opened, now: float) -> dict[str, Any]:
    return {
        "opened": to_document(opened),
        "head": opened.commits[-1],
        **NO_MERGE,
        "merge_status": MergeStatus.HELD,
        "hold_reasons": hold_reasons(opened.holds),
        "ci": CiState.DUE,
        "ci_since": now,
    }


def _show_state(connection: Connection, pull: PullRow, state: PullState, now: float) -> None:
    status = RunStatus.PR_OPEN if state is PullState.OPEN else RunStatus.COMPLETED
    own = update(runs).filter_by(id=pull.run_id)
    connection.execute(own.values(status=status, pull_request_state=state))
    if state != pull.state:
        mark_run(connection, pull.run_id, _STATE_MARKS[state], now)
    if state not in (PullState.OPEN, pull.state):
        after_ending(connection, pull, state, now)
    if state is not PullState.OPEN and pull.revision_id:
        revising = (runs.c.id == pull.revision_id) & runs.c.status.in_(IN_PROGRESS)
        skipped = SkipCode.PULL_REQUEST_CLOSED
        finish_run(connection, revising, RunStatus.COMPLETED, now, pull_request_skipped=skipped)


def _locked_run(connection: Connection, run_id: str) -> RunRow | None:
    """None when its project was deleted."""
    if project_id := connection.scalar(select(runs.c.project_id).filter_by(id=run_id)):
        lock_project(connection, project_id)
    return connection.execute(select(runs).filter_by(id=run_id)).first()


def _settle(connection: Connection, run_id: str) -> None:
    own = update(handovers).filter_by(run_id=run_id)
    connection.execute(own.values(look_at=None, held_workflows=None))
