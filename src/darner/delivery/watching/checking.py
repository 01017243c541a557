"""When each merged fix is checked. Between checks it is a row, and holds no thread."""

import logging

from sqlalchemy import ColumnElement, select, update

from darner.delivery.watching.judging import judge, was_serving
from darner.delivery.watching.looking import look_for
from darner.delivery.watching.reverts import resolve_traced
from darner.delivery.watching.watches import fix_of
from darner.projects.instance import Instance
from darner.records.lineage import SETTLING
from darner.records.log_subject import about_run
from darner.records.problem import Problem
from darner.records.statuses import IssueSource
from darner.records.times import MINUTE
from darner.store.tables.issues import issues
from darner.store.tables.lineage import watches
from darner.store.tables.runs import runs

# A check that is cut off, or fails, is made again after this long.
_LEASE_SECONDS = 5 * MINUTE
_AT_ONCE = 100

_watch = watches.c
_log = logging.getLogger(__name__)


def watch_fixes(instance: Instance, *which: ColumnElement[bool]) -> int:
    """Periodic: checks those that are due, or whose error is back. Gives their count."""
    now, place = instance.now(), select(_watch.run_id, _watch.next_check_at).where(*which)
    timed = place.where(_watch.next_check_at <= now).order_by(_watch.next_check_at)
    back = (
        place.join_from(watches, runs)
        .join(issues, issues.c.id == runs.c.issue_id)
        .where(
            _watch.next_check_at > now + _LEASE_SECONDS,
            issues.c.source == IssueSource.RUNTIME,
            issues.c.last_seen_at > _watch.deployed_at + SETTLING,
            ~_watch.came_back,
        )
    )
    with instance.database.read() as connection:
        due = [*connection.execute(timed.limit(_AT_ONCE)), *connection.execute(back)]
    for run_id, next_at in due:
        with about_run(run_id):
            try:
                _check(instance, run_id, next_at)
            except Exception as failure:
                is_fault = not isinstance(failure, Problem)
                _log.warning("Cannot watch run %s: %s", run_id, failure, exc_info=is_fault)
    return len(due)


def _check(instance: Instance, run_id: str, next_at: float) -> None:
    until, own = instance.now() + _LEASE_SECONDS, update(watches).filter_by(run_id=run_id)
    with instance.database.write() as connection:
        lease = own.filter_by(next_check_at=next_at).values(next_check_at=until)
        fix = fix_of(connection, run_id) if connection.execute(lease).rowcount else None
    again = None
    # A rollback takes a fix out again, before it has settled or after.
    if fix and (fix.waiting or not was_serving(instance, fix)):
        again = look_for(instance, fix)
        with instance.database.read() as connection:
            fix = fix_of(connection, run_id)
    if fix is None:
        return
    if fix.deployed_at is not None:
        times = again, judge(instance, fix), fix.regressed_at and resolve_traced(instance, fix)
        again = min(filter(None, times), default=None)
    with instance.database.write() as connection:
        # A deployment during the check has set an earlier time, which stands.
        connection.execute(own.filter_by(next_check_at=until).values(next_check_at=again))
