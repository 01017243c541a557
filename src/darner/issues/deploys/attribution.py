"""The commit that an issue's error was thrown by."""

from typing import Any

from sqlalchemy import Connection, Row, or_, select

from darner.git.releases import commit_of_release, hash_in_release
from darner.git.repository import Repository
from darner.issues.deploys.deployments import deployed_to, newest_deployments
from darner.issues.deploys.serving import GOING_LIVE, attribute, source_in
from darner.issues.deploys.verification import PASSING, verify
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.records.deployment import Deployment, DeploymentStatus
from darner.records.source import (
    Origin,
    SourceCode,
    SourceCommit,
    SourcePending,
    SourceUnavailable,
)
from darner.store.tables.deployments import deployments
from darner.store.tables.issues import issues

_NEAREST = 20


def source_of(
    instance: Instance, issue_id: str, link: Link, repository: Repository, waiting_since: float
) -> SourceCommit | SourceUnavailable | SourcePending:
    """`repository` was just fetched. `waiting_since` is when the run first asked."""
    with instance.database.read() as connection:
        issue = connection.execute(select(issues).filter_by(id=issue_id)).first()
        if not issue:
            return SourceUnavailable(SourceCode.NO_COMMIT)
        reported = _deployments_near(connection, issue)
    head, release = repository.tip(link.production_branch), issue.last_release
    thrower = attribute(reported, issue.last_seen_at, release, waiting_since, instance.now())
    if thrower is None:
        if head and (commit := commit_of_release(repository, release, head)):
            return SourceCommit(commit, Origin.CLIENT_REPORTED_REPOSITORY)
        return SourceUnavailable(SourceCode.NO_COMMIT)
    if not isinstance(thrower, Deployment):
        return thrower
    if thrower.doubt in PASSING and thrower.link_id in (None, link.id):
        thrower = verify(instance, thrower, link, repository)
    source = source_in(thrower, link.id)
    if isinstance(source, SourceCommit) and not (head and repository.holds(head, source.sha)):
        return SourceUnavailable(SourceCode.COMMIT_NOT_ON_PRODUCTION_BRANCH)
    return source


def _deployments_near(connection: Connection, issue: Row[Any]) -> list[Deployment]:
    """The last ones to start before the error, and those that its release names."""
    column, here = deployments.c, deployed_to(issue.resource_id, issue.environment)
    begun = column.started_at <= issue.last_seen_at + GOING_LIVE
    searches = [
        begun & (column.status == status)
        for status in (DeploymentStatus.LIVE, DeploymentStatus.ROLLING_OUT)
    ]
    if issue.last_release:
        start = hash_in_release(issue.last_release)
        by_commit = [column.commit_sha.startswith(start)] if start else []
        searches.append(or_(column.release == issue.last_release, *by_commit))
    found = (newest_deployments(connection, here, which, limit=_NEAREST) for which in searches)
    return list({one.id: one for some in found for one in some}.values())
