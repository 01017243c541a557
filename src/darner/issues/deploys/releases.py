"""Notices that code which darner can read has gone live, for an issue whose run found none."""

from sqlalchemy import Connection, func, or_, select

from darner.git.releases import commit_of_release
from darner.issues.deploys.deployments import deployed_to, newest_deployments
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.mirrors import fetch_repository
from darner.records.deployment import DeploymentStatus
from darner.records.problem import Problem
from darner.records.skips import SkipCode
from darner.records.statuses import IssueStatus
from darner.records.times import MINUTE
from darner.store.database import put
from darner.store.tables.deployments import deployments, release_checks
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs

# A release may be tagged, or its repository reachable, only after its first error.
_ASK_AGAIN = 30 * MINUTE


def readable_since(connection: Connection, issue_id: str) -> float | None:
    """By the latest deploy. Where none is reported, by the release of the latest event."""
    issue = connection.execute(select(issues).filter_by(id=issue_id)).one()
    here = deployed_to(issue.resource_id, issue.environment)
    for live in newest_deployments(connection, here, deployments.c.status == DeploymentStatus.LIVE):
        link = link_of(connection, issue.project_id)
        if not (live.verified_at and link and live.link_id == link.id):
            return None
        return max(live.verified_at, live.finished_at or 0)
    checked = select(release_checks.c.readable_at).filter_by(issue_id=issue_id)
    readable_at: float | None = connection.scalar(checked.filter_by(release=issue.last_release))
    return readable_at


def check_releases(instance: Instance) -> None:
    """Periodic: looks for the commit that each such issue's newest release names."""
    now, check = instance.now(), release_checks.c
    lacked_source = select(runs.c.issue_id).filter_by(
        pull_request_skipped=SkipCode.SOURCE_UNAVAILABLE
    )
    unchecked = or_(
        check.release.is_distinct_from(issues.c.last_release),
        check.readable_at.is_(None) & (check.checked_at + _ASK_AGAIN < issues.c.last_seen_at),
    )
    with instance.database.read() as connection:
        due = connection.execute(
            select(issues.c.id, issues.c.project_id, issues.c.last_release)
            .outerjoin(release_checks)
            .where(issues.c.id.in_(lacked_source), issues.c.status == IssueStatus.OPEN)
            .where(issues.c.last_release.is_not(None), unchecked)
            .order_by(func.coalesce(check.checked_at, 0))
            .limit(50)
        ).all()
    for project_id in {issue.project_id for issue in due}:
        own = [issue for issue in due if issue.project_id == project_id]
        readable = _naming_commits(instance, project_id, {issue.last_release for issue in own})
        with instance.database.write() as connection:
            for issue_id, _, release in own:
                readable_at = now if release in readable else None
                found = {"release": release, "readable_at": readable_at, "checked_at": now}
                put(connection, release_checks, issue_id=issue_id, **found)


def _naming_commits(instance: Instance, project_id: str, releases: set[str]) -> set[str]:
    with instance.database.read() as connection:
        link = link_of(connection, project_id)
    try:
        repository = link and fetch_repository(instance, link)
    except Problem:
        return set()
    if not (link and repository and (head := repository.tip(link.production_branch))):
        return set()
    return {release for release in releases if commit_of_release(repository, release, head)}
