"""Turns what people ask of a pull request into a run, and tells them how that went."""

from collections.abc import Sequence
from itertools import accumulate

from sqlalchemy import insert, select

from darner.delivery.handover.progress import note_progress, progress_of
from darner.delivery.merging.facts import is_issue_closed
from darner.delivery.merging.records import merge_of
from darner.delivery.pulls.asks import Ask, AskKind, open_asks, take_asks
from darner.delivery.pulls.rows import change_pull, forget_ended_revision, pull_of
from darner.delivery.pulls.visit import Visit
from darner.projects.projects import lock_project
from darner.records.codes import Code
from darner.records.failures import FailureCode
from darner.records.skips import SkipCode
from darner.records.statuses import IN_PROGRESS, Publication, RunStatus, RunTrigger
from darner.records.times import MINUTE
from darner.runs.reasons import NoRun, NoRunCode
from darner.runs.starting import start_run
from darner.store.tables.runs import RunRow, run_tasks, runs

# A review's comments arrive one by one, and should cost one run.
GATHER_SECONDS = 10
_MAX_CHARACTERS = 20_000
_EDITED = "That comment was edited, so darner can't tell whose words it has. Ask in a new one."


def queue_revision(visit: Visit) -> float | None:
    """Asks that come while a revision is in progress wait, and share the next one."""
    now, project_id = visit.instance.now(), visit.link.project_id
    _drop_unasked(visit)
    with visit.instance.database.read() as connection:
        if not (asks := _fitting(open_asks(connection, visit.run_id, AskKind.REVISION))):
            return None
    if now < (gathered := asks[0].asked_at + GATHER_SECONDS):
        return gathered
    with visit.instance.database.write() as connection:
        lock_project(connection, project_id)
        pull = pull_of(connection, visit.run_id)
        if pull is None or pull.revision_id:
            return None
        issue = connection.execute(select(runs.c.issue_id).filter_by(id=visit.run_id)).scalar_one()
        by = next((ask.asked_by for ask in asks if ask.asked_by), None)
        started = start_run(connection, project_id, issue, now, RunTrigger.REVISION, by)
        if not isinstance(started, NoRun):
            feedback = "\n\n".join(ask.text for ask in asks)
            connection.execute(insert(run_tasks).values(run_id=started, text=feedback))
            note_progress(connection, started, revises=visit.run_id)
            change_pull(connection, visit.run_id, revision_id=started)
            take_asks(connection, visit.run_id, asks)
            return None
    if started.code is NoRunCode.RUN_IN_PROGRESS:
        return now + 5 * MINUTE
    _tell(visit, f"ask/{asks[0].id}", _could_not(started.code))
    with visit.instance.database.write() as connection:
        take_asks(connection, visit.run_id, asks)
    return now


def report_revision(visit: Visit) -> None:
    """One comment for each revision, which is rewritten once an approval is decided."""
    pull = visit.pull()
    if not (run_id := pull.revision_id):
        return
    with visit.instance.database.read() as connection:
        run = connection.execute(select(runs).filter_by(id=run_id)).first()
        commit = progress_of(connection, run_id).commit_sha
    if run and (text := _outcome(run, commit or "")):
        _tell(visit, f"revision/{run_id}", f"{text} For more, run `darner show {run_id}`.")
    if run is None or run.status not in IN_PROGRESS:
        with visit.instance.database.write() as connection:
            forget_ended_revision(connection, pull)


def answer_edits(visit: Visit) -> None:
    with visit.instance.database.read() as connection:
        asks = open_asks(connection, visit.run_id, AskKind.EDITED)
    for ask in asks:
        _tell(visit, f"ask/{ask.id}", _EDITED)
        with visit.instance.database.write() as connection:
            take_asks(connection, visit.run_id, [ask])


def _drop_unasked(visit: Visit) -> None:
    """Once its merge has ended or its issue has closed, a fix changes only when someone asks."""
    with visit.instance.database.read() as connection:
        is_unwanted = is_issue_closed(connection, visit.run_id)
    if is_unwanted or ((fix := merge_of(visit.pull())) and fix.ended_at is not None):
        with visit.instance.database.write() as connection:
            own = [ask for ask in open_asks(connection, visit.run_id) if ask.asked_by is None]
            take_asks(connection, visit.run_id, own)


def _outcome(run: RunRow, commit: str) -> str | None:
    if run.status == RunStatus.AWAITING_APPROVAL:
        return "darner wrote a revision, which waits for a maintainer's approval."
    if run.status in IN_PROGRESS:
        return None
    if run.pull_request_skipped:
        return _could_not(SkipCode(run.pull_request_skipped))
    if run.failure_code:
        return _could_not(FailureCode(run.failure_code))
    return f"darner revised this fix in {commit[:12]}. It is yours to merge."


def _could_not(code: Code) -> str:
    return f"darner could not revise this fix. {code.message} {code.remedy}"


def _tell(visit: Visit, topic: str, text: str) -> None:
    if visit.settings.publication is not Publication.SHADOW:
        visit.say(topic, text)


def _fitting(asks: Sequence[Ask]) -> Sequence[Ask]:
    """As many as one prompt takes. The rest stay for the next revision."""
    sizes = accumulate(len(ask.text) for ask in asks)
    return asks[: max(1, sum(size <= _MAX_CHARACTERS for size in sizes))]
