"""Starts the runs that new events call for."""

from collections.abc import Mapping

from sqlalchemy import Connection, bindparam, case, select, update

from darner.projects.instance import Instance
from darner.records.refusals import NotFound
from darner.records.statuses import RunTrigger
from darner.runs.eligibility import IssueSnapshot, decide
from darner.runs.reasons import NoRun
from darner.runs.snapshots import issue_snapshots, project_snapshot
from darner.runs.starting import start_run
from darner.store.columns import Time
from darner.store.tables.issues import issues

_ISSUES_AT_ONCE = 500
# An issue whose events never pause is considered again after this many seconds.
_BUSY_PAUSE = 1
_DUE = (
    select(issues.c.id)
    .where(issues.c.consider_at <= bindparam("now"))
    .order_by(issues.c.consider_at)
    .limit(_ISSUES_AT_ONCE)
)


def consider_issues(instance: Instance) -> None:
    """Periodic: queues the runs that new events call for. Idle, it costs one read of an index."""
    now = instance.now()
    with instance.database.read() as connection:
        if not (due := connection.scalars(_DUE, {"now": now}).all()):
            return
        found = issue_snapshots(connection, due)
        owners = {issue.project_id for issue in found.values()}
        projects = {one: project_snapshot(connection, one, now) for one in owners}
    again: dict[str, float | None] = {}
    # Issues that anyone could have sent come last, in case few starts are left.
    for issue in sorted(found.values(), key=lambda one: (one.public, one.consider_at)):
        no_run = decide(projects[issue.project_id], issue, RunTrigger.EVENT, now)
        if not no_run and (no_run := _start_for_event(instance, issue, now)):
            # A limit was just reached: the rest are turned down without a transaction each.
            with instance.database.read() as connection:
                projects[issue.project_id] = project_snapshot(connection, issue.project_id, now)
        again[issue.id] = no_run.retry_at if no_run and no_run.postponed else None
    with instance.database.write() as connection:
        _mark_considered(connection, found, again, now)


def _start_for_event(instance: Instance, issue: IssueSnapshot, now: float) -> NoRun | None:
    try:
        with instance.database.write() as connection:
            started = start_run(connection, issue.project_id, issue.id, now, RunTrigger.EVENT)
    except NotFound:
        return None
    return started if isinstance(started, NoRun) else None


def _mark_considered(
    connection: Connection,
    found: Mapping[str, IssueSnapshot],
    again: Mapping[str, float | None],
    now: float,
) -> None:
    """An issue that has had an event since it was read stays due, as does one in intake's hands."""
    free = select(issues.c.id).where(issues.c.id.in_(found))
    rows = [
        {"issue": one, "count": found[one].event_count, "again": again[one]}
        for one in connection.scalars(free.with_for_update(key_share=True, skip_locked=True))
    ]
    unchanged = issues.c.event_count == bindparam("count")
    next_time = case((unchanged, bindparam("again", type_=Time)), else_=now + _BUSY_PAUSE)
    if rows:
        marking = update(issues).where(issues.c.id == bindparam("issue"))
        connection.execute(marking.values(consider_at=next_time), rows)
