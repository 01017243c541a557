"""darner's record of a merged fix."""

from typing import Any

from sqlalchemy import Connection, Select, func, select, update

from darner.issues.deploys.deployments import deployed_to, newest_deployments
from darner.issues.lookup import IssueRow, find_issue
from darner.issues.state import set_status
from darner.projects.settings import settings_of
from darner.records.deployment import Deployment
from darner.records.lineage import DeployWait
from darner.records.pulls import PullState
from darner.records.statuses import Channel, IssueSource, IssueStatus
from darner.records.ways import way_of
from darner.runs.lineages import hold_given
from darner.runs.outcomes import Kind, Reason, count_pull, resolve_as_of
from darner.store.database import AnyRow, upsert
from darner.store.tables.events import events
from darner.store.tables.lineage import watches
from darner.store.tables.pull_requests import pull_requests
from darner.store.tables.runs import runs

_DEPLOYMENTS_READ = 200


def all_fixes() -> Select[*tuple[Any, ...]]:
    """Each watch, with its run's issue and its pull request."""
    pull = pull_requests.c["repository", "number", "opened", "head", "merge_commit"]
    whole = select(watches, runs.c.issue_id, *pull).join(runs, runs.c.id == watches.c.run_id)
    return whole.join(pull_requests, pull_requests.c.run_id == watches.c.run_id)


def fix_of(connection: Connection, run_id: str) -> AnyRow | None:
    return connection.execute(all_fixes().where(watches.c.run_id == run_id)).first()


def change_watch(connection: Connection, run_id: str, **columns: Any) -> None:
    connection.execute(update(watches).filter_by(run_id=run_id).values(columns))


def after_ending(connection: Connection, before: AnyRow, state: PullState, now: float) -> None:
    """A pull request has merged or closed, and `before` is its row from just before."""
    run = connection.execute(select(runs).filter_by(id=before.run_id)).one()
    issue = find_issue(connection, run.issue_id)
    way = way_of(issue.channel)
    if issue.channel == Channel.REVERT:
        set_status(connection, issue.id, IssueStatus.RESOLVED, now)
    elif state is PullState.CLOSED:
        count_pull(connection, run.id, Kind.CLOSED, now)
        if way.ignores_at_close and issue.status == IssueStatus.OPEN:
            set_status(connection, issue.id, IssueStatus.IGNORED, now)
    else:
        told = connection.scalar(select(pull_requests.c.merged_at).filter_by(run_id=run.id))
        merged_at = min(told or now, now)
        new = upsert(connection, watches).values(
            run_id=run.id,
            project_id=run.project_id,
            resource_id=run.resource_id,
            merged_at=merged_at,
            held=hold_given(state, before.merge_status, before.hold_reasons),
            waiting=DeployWait.AWAITING_DEPLOY,
            next_check_at=now,
        )
        if way.is_watched:
            connection.execute(new.on_conflict_do_nothing())
        by_darner = bool(before.merge_record and before.merge_record["merged_by_darner"])
        count_pull(connection, run.id, Kind.MERGED, merged_at, by_darner=by_darner)
        if way.resolves_at_merge:
            resolve_as_of(connection, run.id, now, Reason.FIX_MERGED, now)


def deployments_for(connection: Connection, issue: IssueRow) -> list[Deployment]:
    """An issue that is no error has no environment of its own, and goes by production's."""
    names: tuple[str, ...] = (issue.environment,)
    if issue.source != IssueSource.RUNTIME:
        names = settings_of(connection, issue.project_id).environments
    here = deployed_to(issue.resource_id, *names)
    return newest_deployments(connection, here, limit=_DEPLOYMENTS_READ)


def seen_after(connection: Connection, issue: IssueRow, time: float) -> float | None:
    """The first known occurrence of an error after that time."""
    if issue.source != IssueSource.RUNTIME or issue.last_seen_at <= time:
        return None
    later = select(func.min(events.c.time)).filter_by(issue_id=issue.id).where(events.c.time > time)
    known = connection.scalar(later), issue.regressed_at, issue.last_seen_at
    return float(min(one for one in known if one and one > time))
