"""The task and the commit of a run on a failed build."""

from copy import copy
from typing import Any

from sqlalchemy import Row, select

from darner.errors.build_logs import placed
from darner.fixing.briefing.changes import describe_build
from darner.git.repository import Repository
from darner.issues.deploys.deployments import newest_deployments
from darner.issues.deploys.serving import source_in
from darner.issues.deploys.verification import PASSING, verify
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.secrets import redactor_for
from darner.records.build import BuildError, FailedBuild
from darner.records.source import Origin, SourceCode, SourceCommit, SourceUnavailable
from darner.records.storing import from_document
from darner.records.task import Task
from darner.store.tables.builds import build_failures
from darner.store.tables.deployments import deployments
from darner.store.tables.issues import issues
from darner.store.tables.projects import resources

_LATEST = 20


def build_task(
    instance: Instance, issue_id: str, link: Link | None, repository: Repository | None
) -> tuple[Task, SourceCommit | SourceUnavailable]:
    """Of the issue's latest failure. `repository` was just fetched, and is None if that failed."""
    own = select(build_failures).filter_by(issue_id=issue_id)
    with instance.database.read() as connection:
        failures = connection.execute(
            own.order_by(build_failures.c.failed_at.desc()).limit(_LATEST)
        ).all()
        home = select(resources.c.root).join(issues, issues.c.resource_id == resources.c.id)
        root = connection.scalar(home.where(issues.c.id == issue_id))
    if not failures:
        return Task("build", build=FailedBuild("")), SourceUnavailable(SourceCode.NO_COMMIT)
    # Where CI and a deploy both tell of a commit, the deploy has the log.
    of_commit = [one for one in failures if one.commit_sha == failures[0].commit_sha]
    failure = next((one for one in of_commit if one.deployment_id), failures[0])
    unread = Task("build", text=f"{failure.name} failed.", build=FailedBuild(failure.log))
    if not (link and repository and (head := repository.tip(link.production_branch))):
        reason = SourceCode.REPOSITORY_UNREADABLE if link else SourceCode.NO_REPOSITORY
        return unread, SourceUnavailable(reason, failure.deployment_id)
    source = _source(instance, failure, link, repository)
    if isinstance(source, SourceUnavailable):
        return unread, source
    if not repository.holds(head, source.sha):
        return unread, SourceUnavailable(SourceCode.COMMIT_NOT_ON_PRODUCTION_BRANCH)
    error = from_document(failure.error, BuildError) if failure.error else None
    error = error and placed(error, repository.tree(head), root or link.root_directory)
    good = next((one.last_good for one in (failure, *of_commit) if one.last_good), None)
    build = FailedBuild(failure.log, error, source.sha, good)
    # A copy, since it learns from the code that it reads.
    redactor = copy(redactor_for(instance, failure.project_id))
    return describe_build(failure.name, build, repository, redactor), source


def _source(
    instance: Instance, failure: Row[Any], link: Link, repository: Repository
) -> SourceCommit | SourceUnavailable:
    if not failure.deployment_id:
        # Anyone who can push, and any app, can post a status and word its summary.
        origin = Origin.PUSH if failure.trusted else Origin.CLIENT_REPORTED_REPOSITORY
        return SourceCommit(failure.commit_sha, origin)
    with instance.database.read() as connection:
        found = newest_deployments(connection, deployments.c.id == failure.deployment_id)
    if not found:
        return SourceUnavailable(SourceCode.NO_COMMIT)
    [one] = found
    if one.doubt in PASSING and one.link_id in (None, link.id):
        one = verify(instance, one, link, repository)
    return source_in(one, link.id)
