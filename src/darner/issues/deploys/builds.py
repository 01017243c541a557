"""Counts a failed build on its issue, and resolves that when the build passes again."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection, func, select, update

from darner.errors.arrivals import arrival_of
from darner.errors.build_logs import BuildLog
from darner.git.repository import Repository
from darner.issues.deploys.deployments import deployed_to
from darner.issues.events.occurrences import Sender, occurrence_of
from darner.issues.events.recording import record_event
from darner.issues.state import set_status
from darner.projects.instance import Instance
from darner.projects.projects import lock_project
from darner.records.deployment import Deployment
from darner.records.event import Event
from darner.records.statuses import Channel, IssueStatus
from darner.records.storing import to_document
from darner.records.times import DAY
from darner.store.database import upsert
from darner.store.tables.builds import build_failures
from darner.store.tables.deployments import deployments
from darner.store.tables.events import issue_keys
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs

# A flapping CI, or one error in many resources, makes a new issue each time.
RUNS_PER_DAY = 5

_failures = build_failures.c


@dataclass(frozen=True, kw_only=True)
class BuildFailure:
    """It counts once for each `id`. With no `deployment_id`, CI reported it."""

    id: str
    project_id: str
    resource_id: str
    environment: str
    name: str
    log: BuildLog
    commit: str | None
    last_good: str | None = None
    deployment_id: str | None = None
    release: str | None = None
    url: str | None = None
    may_run: bool = True
    trusted: bool | None = None


def record_failure(instance: Instance, failure: BuildFailure) -> str:
    """The id of its issue."""
    channel = Channel.DEPLOY if failure.deployment_id else Channel.CI
    sender, now = Sender(failure.project_id, failure.resource_id, channel), instance.now()
    event = replace(
        failure.log.event, id=failure.id, release=failure.release, environment=failure.environment
    )
    with instance.database.write() as connection:
        lock_project(connection, failure.project_id)
        if failure.commit and (twin := _twin_of(connection, failure)):
            _lead_to(connection, twin, sender, event, now)
    issue_id = record_event(instance, failure.project_id, failure.resource_id, event, channel)
    row = {
        "id": failure.id,
        "project_id": failure.project_id,
        "issue_id": issue_id,
        "deployment_id": failure.deployment_id,
        "name": failure.name,
        "commit_sha": failure.commit,
        "last_good": failure.last_good,
        "log": failure.log.excerpt,
        "error": to_document(failure.log.error),
        "url": failure.url,
        "trusted": failure.trusted,
        "failed_at": now,
    }
    with instance.database.write() as connection:
        adding = upsert(connection, build_failures).values(row).on_conflict_do_nothing()
        if connection.scalar(adding.returning(_failures.id)):
            has_room = _others_today(connection, failure, issue_id, now) < RUNS_PER_DAY
            due = now if failure.may_run and has_room else None
            connection.execute(update(issues).filter_by(id=issue_id).values(consider_at=due))
    return issue_id


def resolve_deployed(instance: Instance, live: Deployment, repository: Repository | None) -> None:
    """A rollback to code from before a failure does not show that it is mended."""
    earlier = (
        select(_failures.issue_id, _failures.commit_sha)
        .join(deployments, deployments.c.id == _failures.deployment_id)
        .join(issues, issues.c.id == _failures.issue_id)
        .where(deployed_to(live.resource_id, live.environment), issues.c.status == IssueStatus.OPEN)
        .where(deployments.c.started_at < live.started_at)
    )
    with instance.database.read() as connection:
        latest = dict(connection.execute(earlier.order_by(_failures.failed_at)).all())
    for issue_id, failed in latest.items():
        commit = live.commit_sha
        if not (
            repository
            and failed
            and commit
            and failed != commit
            and repository.holds(failed, commit)
        ):
            with instance.database.write() as connection:
                resolve_if_open(connection, issue_id, instance.now())


def resolve_if_open(connection: Connection, issue_id: str, now: float) -> None:
    """One that a person ignores stays ignored."""
    if connection.scalar(select(issues.c.status).filter_by(id=issue_id)) == IssueStatus.OPEN:
        set_status(connection, issue_id, IssueStatus.RESOLVED, now)


def _others_today(connection: Connection, failure: BuildFailure, issue_id: str, now: float) -> int:
    """The environment's other build issues that had a run in the last day, or are about to."""
    ran = select(runs.c.id).where(runs.c.issue_id == issues.c.id, runs.c.created_at > now - DAY)
    others = select(func.count(issues.c.id.distinct())).join_from(build_failures, issues)
    others = others.where(
        _failures.project_id == failure.project_id,
        _failures.failed_at > now - DAY,
        issues.c.id != issue_id,
        issues.c.environment == failure.environment,
        ran.exists() | issues.c.consider_at.is_not(None),
    )
    return connection.execute(others).scalar_one()


def _twin_of(connection: Connection, failure: BuildFailure) -> str | None:
    """A deploy often runs inside CI, so one failure is told twice, in either order."""
    same_commit = (
        select(_failures.issue_id, _failures.deployment_id)
        .join(issues, issues.c.id == _failures.issue_id)
        .where(_failures.project_id == failure.project_id, _failures.commit_sha == failure.commit)
        .where(issues.c.status != IssueStatus.RESOLVED, issues.c.environment == failure.environment)
        .where(issues.c.merged_into.is_(None))
    )
    rows = connection.execute(same_commit.order_by(_failures.failed_at)).all()
    deployed = [row.issue_id for row in rows if row.deployment_id]
    if failure.deployment_id:
        # Two resources' deploys are two failures, and CI's stands for only one of them.
        return next((row.issue_id for row in rows if row.issue_id not in deployed), None)
    return deployed[0] if deployed else None


def _lead_to(
    connection: Connection, issue_id: str, sender: Sender, event: Event, now: float
) -> None:
    """Unless such events have an issue already."""
    key = occurrence_of(sender, arrival_of(event), str, now).key
    row = {"key": key, "issue_id": issue_id, "exception": False, "created_at": now}
    connection.execute(upsert(connection, issue_keys).values(row).on_conflict_do_nothing())
