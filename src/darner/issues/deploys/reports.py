"""Records what a pipeline says about a deploy."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator
from sqlalchemy import Connection, insert, select, update

from darner.errors.build_logs import BuildLog, read_build_log
from darner.issues.deploys.builds import BuildFailure, record_failure, resolve_deployed
from darner.issues.deploys.deployments import deployed_to, newest_deployments, wake_watches
from darner.issues.deploys.verification import FIRST_RETRY, doubt_at_sight, fetch_and_verify
from darner.issues.events.occurrences import DEFAULT_ENVIRONMENT
from darner.projects.access import Caller
from darner.projects.fields import Environment, Name, Uuid
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.mirrors import mirrored
from darner.projects.projects import lock_project
from darner.projects.resources import ensure_resource
from darner.projects.secrets import redactor_for
from darner.records.deployment import (
    FULL_HASH,
    MAX_LOG_CHARACTERS,
    Deployment,
    DeploymentStatus,
    Doubt,
    Verification,
)
from darner.records.problem import Problem
from darner.records.resource import clean_root
from darner.records.statuses import ResourceType
from darner.records.times import DAY
from darner.store.columns import new_id, storable
from darner.store.tables.deployments import deployments
from darner.store.tables.projects import resources

_GitId = Annotated[str, StringConstraints(pattern=FULL_HASH, to_lower=True)]
_Release = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Report(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    project_id: Uuid
    status: DeploymentStatus = DeploymentStatus.LIVE
    resource: Name | None = Field(
        default=None, description="Its name. By default, the project's only one."
    )
    resource_type: ResourceType = Field(
        default=ResourceType.SERVICE, description="For a resource that is new."
    )
    root: str = Field(
        default="",
        max_length=1000,
        description="The folder that `files` describes, and the root of a resource that is new.",
    )
    environment: Environment = DEFAULT_ENVIRONMENT
    commit: _GitId | None = None
    dirty: bool = False
    release: _Release | None = None
    files: _GitId | None = Field(
        default=None, description="git's tree id for the deployed files in `root`."
    )
    log: str | None = Field(
        default=None, max_length=MAX_LOG_CHARACTERS, description="Of a deploy that failed."
    )

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.log is not None and self.status is not DeploymentStatus.FAILED:
            raise ValueError("only a failed deploy has a log")
        if self.files and not self.commit:
            raise ValueError("files are compared with a commit, and none is given")
        return self


def record_report(instance: Instance, caller: Caller, report: Report) -> str:
    """The deployment's id. It is saved before the repository is asked, so no outage loses it."""
    hide, project_id = redactor_for(instance, report.project_id).text, report.project_id
    with instance.database.write() as connection:
        lock_project(connection, project_id)
        release = report.release and storable(hide(report.release))
        told = _told(report, _resource_of(connection, report), release, caller, instance.now())
        here = deployed_to(told.resource_id, told.environment)
        earlier = newest_deployments(connection, here, limit=20)
        one = merged(earlier, told)
        if one.id == told.id:
            connection.execute(insert(deployments).values(asdict(one)))
        elif one not in earlier:
            connection.execute(update(deployments).filter_by(id=one.id).values(asdict(one)))
        wake_watches(connection, one.resource_id, instance.now())
        link = link_of(connection, project_id)
    if report.log is not None and not one.issue_id:
        _record_log(instance, one, read_build_log(report.log, hide))
    is_settled = link and one.link_id == link.id and one.verification is not Verification.NONE
    if doubt_at_sight(one.commit_sha, one.dirty) is Doubt.PENDING and not is_settled:
        fetch_and_verify(instance, [one])
    if one.status is DeploymentStatus.LIVE:
        resolve_deployed(instance, one, mirrored(instance, link) if link else None)
    return one.id


def _record_log(instance: Instance, one: Deployment, log: BuildLog) -> None:
    """Under the deployment's id, so that a repeated report counts once."""
    here, column = deployed_to(one.resource_id, one.environment), deployments.c
    with instance.database.read() as connection:
        good = newest_deployments(connection, here, column.status == DeploymentStatus.LIVE)
    failure = BuildFailure(
        id=one.id,
        project_id=one.project_id,
        resource_id=one.resource_id,
        environment=one.environment,
        name=f"The deploy to {one.environment}",
        log=log,
        commit=one.commit_sha,
        last_good=good[0].commit_sha if good else None,
        deployment_id=one.id,
        release=one.release,
    )
    issue_id = record_failure(instance, failure)
    with instance.database.write() as connection:
        connection.execute(update(deployments).filter_by(id=one.id).values(issue_id=issue_id))


def merged(earlier: Sequence[Deployment], told: Deployment) -> Deployment:
    """The deployment that a report ends or repeats, as it then stands, or else a new one."""
    latest = max(earlier, key=_last_heard, default=None)
    if latest and latest.status is told.status and _repeats(told, latest):
        return replace(latest, log_sha256=latest.log_sha256 or told.log_sha256)
    # Reports keep their order, even if the clock stands still or steps back.
    now = max(told.started_at, _last_heard(latest) + 0.001) if latest else told.started_at
    ended = None if told.status is DeploymentStatus.ROLLING_OUT else now
    begun = next((one for one in earlier if _is_ended_by(one, told)), None)
    if not (begun and ended):
        return replace(told, started_at=now, finished_at=ended)
    release = told.release or begun.release
    if told.files_tree or told.dirty != begun.dirty:
        return replace(
            told, id=begun.id, started_at=begun.started_at, finished_at=ended, release=release
        )
    return replace(
        begun,
        status=told.status,
        finished_at=ended,
        release=release,
        trusted=begun.trusted and told.trusted,
        log_sha256=told.log_sha256,
    )


def _last_heard(one: Deployment) -> float:
    return one.finished_at or one.started_at


def _is_ended_by(one: Deployment, told: Deployment) -> bool:
    is_open = one.finished_at is None and told.started_at < one.started_at + DAY
    same_release = not (one.release and told.release) or one.release == told.release
    return is_open and one.commit_sha == told.commit_sha and same_release


def _repeats(told: Deployment, latest: Deployment) -> bool:
    """It claims nothing that is not on record."""
    same_files = (told.files_root, told.files_tree) == (latest.files_root, latest.files_tree)
    return (
        (told.commit_sha, told.dirty) == (latest.commit_sha, latest.dirty)
        and told.release in (None, latest.release)
        and (not told.files_tree or (same_files and told.trusted <= latest.trusted))
        and len({told.log_sha256, latest.log_sha256} - {None}) < 2
        # A log is read by the model, so it can't borrow another reporter's trust.
        and (told.log_sha256 in (None, latest.log_sha256) or told.trusted >= latest.trusted)
    )


def _told(
    report: Report, resource_id: str, release: str | None, caller: Caller, now: float
) -> Deployment:
    doubt = doubt_at_sight(report.commit, report.dirty)
    log = None if report.log is None else report.log.encode(errors="replace")
    return Deployment(
        id=new_id(),
        project_id=report.project_id,
        resource_id=resource_id,
        environment=report.environment,
        status=report.status,
        reported_by=caller.name,
        started_at=now,
        commit_sha=report.commit,
        dirty=report.dirty,
        release=release,
        files_root=clean_root(report.root) if report.files else None,
        files_tree=report.files,
        trusted=caller.trusted_deploys,
        log_sha256=None if log is None else hashlib.sha256(log).hexdigest(),
        doubt=doubt,
        verify_at=now + FIRST_RETRY if doubt is Doubt.PENDING else None,
    )


def _resource_of(connection: Connection, report: Report) -> str:
    if report.resource:
        kind, root = report.resource_type, clean_root(report.root)
        return ensure_resource(connection, report.project_id, report.resource, kind, root)
    own = select(resources.c.id, resources.c.name).filter_by(
        project_id=report.project_id, deleted_at=None
    )
    known = connection.execute(own.order_by("name").limit(10)).all()
    if len(known) != 1:
        names = ", ".join(resource.name for resource in known) or "none"
        raise Problem(f"The project's resources are: {names}.", "Name one with --resource.")
    return str(known[0].id)
