"""When each pull request is checked. Between checks it is a row, and holds no thread."""

import logging
import threading
from collections import Counter

from sqlalchemy import ColumnElement, Connection, case, exists, func, select, update

from darner.delivery.pulls.checking import check_pull
from darner.projects.controls import controls_of
from darner.projects.instance import Instance
from darner.records.log_subject import about_run
from darner.records.problem import Problem, wait_asked_by
from darner.records.statuses import IN_PROGRESS, CiState, MergeStatus
from darner.records.times import HOUR, MINUTE, backoff
from darner.store.tables.projects import repository_links
from darner.store.tables.pull_requests import pull_requests
from darner.store.tables.runs import runs

LEASE_SECONDS = 5 * MINUTE
# For each forge account, so that a slow one leaves the others their turn.
_AT_ONCE = 4

_pulls = pull_requests.c
# A queued fix may have to come out, and a new one must not wait behind all that only poll.
_URGENCY = case(
    (_pulls.merge_status == MergeStatus.QUEUED, 0), (_pulls.ci == CiState.DUE, 1), else_=2
)
_log = logging.getLogger(__name__)


def follow_pull_requests(instance: Instance) -> list[threading.Thread]:
    """Periodic: starts a check for each project that has one due, and waits for none."""
    now = instance.now()
    with instance.database.read() as connection:
        if not (chosen := _next_checks(connection, now)):
            return []
    until = now + LEASE_SECONDS
    with instance.database.write() as connection:
        free = update(pull_requests).where(_pulls.run_id.in_(chosen), ~_is_leased(now))
        lease = free.values(leased_until=until, next_check_at=until).returning(_pulls.run_id)
        taken = connection.scalars(lease).all()
    threads = [
        threading.Thread(target=_check, args=(instance, run_id, until), daemon=True)
        for run_id in taken
    ]
    for thread in threads:
        thread.start()
    return threads


def pause_after(failures: int, failure: Exception) -> float:
    """In seconds. Lost access is tried so seldom that it spends little of a rate limit."""
    return max(wait_asked_by(failure), min(backoff(failures), 6 * HOUR))


def _is_leased(now: float) -> ColumnElement[bool]:
    return func.coalesce(_pulls.leased_until, 0) > now


def _next_checks(connection: Connection, now: float) -> list[str]:
    """A revision can end in many ways, so it is looked for and not waited to be told of."""
    place = _pulls.run_id, _pulls.project_id, repository_links.c.forge_account_id
    known = select(*place).outerjoin(
        repository_links, repository_links.c.project_id == _pulls.project_id
    )
    is_paused = controls_of(connection).paused
    is_revising = exists().where(runs.c.id == _pulls.revision_id, runs.c.status.in_(IN_PROGRESS))
    revised = known.where(_pulls.revision_id > "", _pulls.failures == 0, ~is_revising)
    timed = known.where(_pulls.next_check_at <= now).order_by(_URGENCY, _pulls.next_check_at)
    # A pause must still take fixes out of the merge queue.
    searches = [timed.where(_pulls.merge_due_at.is_not(None))] if is_paused else [timed, revised]
    if not (due := [row for search in searches for row in connection.execute(search)]):
        return []
    under_way = connection.execute(known.where(_pulls.leased_until > now)).all()
    busy = {row.project_id for row in under_way}
    load = Counter(row.forge_account_id for row in under_way)
    chosen = []
    for run_id, project_id, account_id in due:
        if project_id not in busy and load[account_id] < _AT_ONCE:
            chosen.append(run_id)
            busy.add(project_id)
            load[account_id] += 1
    return chosen


def _check(instance: Instance, run_id: str, until: float) -> None:
    own = {"run_id": run_id, "leased_until": until}
    try:
        try:
            failures, next_at = 0, check_pull(instance, run_id)
        except Exception as failure:
            with instance.database.read() as connection:
                earlier = connection.scalar(select(_pulls.failures).filter_by(run_id=run_id))
            failures = (earlier or 0) + 1
            next_at = instance.now() + pause_after(failures, failure)
            if failures == 1:
                is_fault = not isinstance(failure, Problem)
                with about_run(run_id):
                    _log.warning("Cannot follow run %s: %s", run_id, failure, exc_info=is_fault)
        # A happening during the check has set an earlier time, which stands.
        later = case((_pulls.next_check_at == until, next_at), else_=_pulls.next_check_at)
        with instance.database.write() as connection:
            done = update(pull_requests).filter_by(**own)
            connection.execute(
                done.values(next_check_at=later, leased_until=None, failures=failures)
            )
    except Problem as problem:
        with about_run(run_id):
            _log.error("A check could not be recorded: %s", problem)
