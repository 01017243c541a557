"""A check of a pull request: reads it, takes each step that is due, and says when to come back."""

from collections.abc import Callable

from sqlalchemy import select

from darner.delivery.handover.terms import destination_of
from darner.delivery.merging.advancing import abandon_merge, follow_merge
from darner.delivery.merging.facts import may_revise
from darner.delivery.merging.records import merge_of
from darner.delivery.pulls.asks import open_asks, take_asks
from darner.delivery.pulls.ci import await_ci, begin_ci
from darner.delivery.pulls.revisions import answer_edits, queue_revision, report_revision
from darner.delivery.pulls.rows import (
    change_pull,
    forget_ended_revision,
    pull_of,
    record_reading,
)
from darner.delivery.pulls.visit import Visit
from darner.forges.interface import ForgeError
from darner.projects.binding import blocker_of
from darner.projects.controls import controls_of
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.settings import settings_of
from darner.records.merging import Progress
from darner.records.pulls import PullState
from darner.records.statuses import WORKING, CiState, RunStatus
from darner.records.stops import WaitCode
from darner.records.times import HOUR
from darner.store.tables.runs import runs

# The repository's poll tells of every change. This only catches one that it missed.
IDLE_SECONDS = 6 * HOUR


def _end_wait_for_revision(visit: Visit) -> float | None:
    """The merge's step comes before these, which may find that no revision is coming."""
    pull = visit.pull()
    if not ((fix := merge_of(pull)) and fix.waits_for is WaitCode.REVISION):
        return None
    with visit.instance.database.read() as connection:
        return None if may_revise(connection, pull) else visit.instance.now()


# In order. Each gives the time at which it wants another check, if it does.
_STEPS: tuple[Callable[[Visit], float | None], ...] = (
    report_revision,
    answer_edits,
    begin_ci,
    await_ci,
    queue_revision,
    _end_wait_for_revision,
)


def check_pull(instance: Instance, run_id: str) -> float | None:
    """None once only a happening can call for another check."""
    idle = instance.now() + IDLE_SECONDS
    with instance.database.read() as connection:
        if (pull := pull_of(connection, run_id)) is None:
            return None
        link, blocker = (
            link_of(connection, pull.project_id),
            blocker_of(connection, pull.project_id),
        )
        settings = settings_of(connection, pull.project_id)
        revision = connection.scalar(select(runs.c.status).where(runs.c.id == pull.revision_id))
        paused = controls_of(connection).paused
    to = destination_of(instance, link)
    is_elsewhere = blocker is not None and blocker.stops_runs
    if not (link and to and link.repository_key == pull.repository) or is_elsewhere:
        with instance.database.write() as connection:
            abandon_merge(connection, run_id, instance.now())
        _let_go(instance, run_id)
        return idle if pull.state == PullState.OPEN else None
    # The branch is the revision's until that ends, which calls for a check by itself.
    is_revising, fix = revision in (RunStatus.QUEUED, *WORKING), merge_of(pull)
    is_set_aside = is_revising and fix is not None and fix.queued is Progress.NONE
    due = idle if is_set_aside else follow_merge(instance, run_id, link, to)
    if paused:
        return due or instance.now()
    try:
        read = to.forge.pull_request(pull.number)
    except ForgeError:
        # A merge has its own limits for a forge that does not answer.
        if due is None or is_set_aside:
            raise
        return due
    if due and not (read and read.state is PullState.OPEN):
        # Who merged it must be known before the merge is counted.
        due = follow_merge(instance, run_id, link, to)
    idle = min(idle, due or idle)
    with instance.database.write() as connection:
        pull = pull_of(connection, run_id) or pull
        record_reading(connection, pull, read, instance.now())
        pull = pull_of(connection, run_id)
    is_open = pull is not None and pull.state == PullState.OPEN
    if not (read and is_open and settings.enabled):
        _let_go(instance, run_id)
        return idle if is_open else due
    if is_revising:
        return idle
    visit = Visit(instance, run_id, link, settings, to, read)
    return min([idle, *filter(None, [step(visit) for step in _STEPS])])


def _let_go(instance: Instance, run_id: str) -> None:
    """darner may not act on it now, and must not act on any of this weeks later."""
    with instance.database.write() as connection:
        if pull := pull_of(connection, run_id):
            ended = {CiState.DUE: CiState.HELD, CiState.AWAITED: CiState.UNKNOWN}
            change_pull(connection, run_id, ci=ended.get(pull.ci, pull.ci))
            forget_ended_revision(connection, pull)
            take_asks(connection, run_id, open_asks(connection, run_id))
