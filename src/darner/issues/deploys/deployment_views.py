"""Deployments as the API shows them."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, Field
from sqlalchemy import select

from darner.issues.deploys.deployments import newest_deployments
from darner.issues.deploys.serving import origin_of
from darner.issues.summaries import ResourceLabel, resource_labels
from darner.projects.access import Caller
from darner.projects.fields import Environment, Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.lists import Listed, ListQuery
from darner.projects.secrets import redactor_for
from darner.records.codes import Code
from darner.records.deployment import Deployment, DeploymentStatus, Doubt, Verification
from darner.records.refusals import NotFound
from darner.records.source import Origin, SourceCode
from darner.store.paging import Order, read_page
from darner.store.tables.deployments import deployments


class Unverified(BaseModel):
    code: str
    message: str
    remedy: str

    @classmethod
    def of(cls, code: Code) -> Self:
        return cls(code=code.value, message=code.message, remedy=code.remedy)


class DeployedCommit(BaseModel):
    sha: str
    dirty: bool
    verification: Verification
    origin: Origin | None = Field(description="What a run on this deployment would record.")


class DeploymentView(BaseModel):
    id: Uuid
    project_id: Uuid
    resource: ResourceLabel
    environment: str
    status: DeploymentStatus
    release: str | None
    commit: DeployedCommit | None
    unverified: Unverified | None = Field(description="Why darner does not read its commit.")
    issue_id: Uuid | None = Field(description="The issue that its failure made.")
    reported_by: str
    started_at: Moment
    finished_at: Moment | None


class DeploymentQuery(ListQuery):
    resource_id: Uuid | None = None
    environment: Environment | None = None
    status: DeploymentStatus | None = None


def list_deployments(
    instance: Instance, caller: Caller, query: DeploymentQuery
) -> Listed[DeploymentView]:
    order = Order((deployments.c.started_at, deployments.c.id))
    wanted = query.model_dump(exclude={"limit", "cursor"}, exclude_none=True)
    matching = select(*order.columns).filter_by(**wanted)
    with instance.database.read() as connection:
        rows, cursor = read_page(connection, matching, order, query.paging(instance, caller))
        on_page = deployments.c.id.in_([row.id for row in rows])
        found = newest_deployments(connection, on_page, limit=query.limit)
    data = _views(instance, query.project_id, found)
    return Listed[DeploymentView](
        data=data, limit=query.limit, has_more=bool(cursor), next_cursor=cursor
    )


def deployment_view(instance: Instance, caller: Caller, deployment_id: str) -> DeploymentView:
    """One that the caller may not read is refused like one that does not exist."""
    with instance.database.read() as connection:
        found = newest_deployments(connection, deployments.c.id == deployment_id)
    if not found or caller.role_in(found[0].project_id) is None:
        raise NotFound("deployment not found.", "Copy its ID from `darner deploy list`.")
    return _views(instance, found[0].project_id, found)[0]


def _views(
    instance: Instance, project_id: str, found: Sequence[Deployment]
) -> list[DeploymentView]:
    hide = redactor_for(instance, project_id).text
    with instance.database.read() as connection:
        link = link_of(connection, project_id)
        named = resource_labels(connection, {one.resource_id for one in found})
    views = []
    for one in found:
        is_stale = one.link_id is not None and one.link_id != (link and link.id)
        doubt = SourceCode.OTHER_REPOSITORY if is_stale else one.doubt
        views.append(
            DeploymentView(
                id=one.id,
                project_id=project_id,
                resource=named[one.resource_id],
                environment=one.environment,
                status=one.status,
                release=one.release and hide(one.release),
                commit=_commit(one, doubt),
                unverified=Unverified.of(doubt) if doubt else None,
                issue_id=one.issue_id,
                reported_by=one.reported_by,
                started_at=one.started_at,
                finished_at=one.finished_at,
            )
        )
    return views


def _commit(one: Deployment, doubt: Doubt | SourceCode | None) -> DeployedCommit | None:
    if not one.commit_sha:
        return None
    return DeployedCommit(
        sha=one.commit_sha,
        dirty=one.dirty,
        verification=Verification.NONE if doubt else one.verification,
        origin=None if doubt else origin_of(one),
    )
