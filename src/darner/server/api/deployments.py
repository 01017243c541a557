"""Reports and reads deployments, and lists failed builds."""

from typing import Annotated

from fastapi import APIRouter, Query

from darner.issues.deploys import deployment_views
from darner.issues.deploys.build_views import FailedBuildView, list_failed_builds
from darner.issues.deploys.deployment_views import DeploymentQuery, DeploymentView, deployment_view
from darner.issues.deploys.reports import Report, record_report
from darner.projects.access import Right, authorise
from darner.projects.fields import Uuid
from darner.projects.lists import Listed, ListQuery
from darner.records.deployment import MAX_LOG_CHARACTERS
from darner.server.api.context import TheCaller, TheInstance

# JSON can take six bytes for a character.
BODY_LIMITS = {"/v1/deployments": 7 * MAX_LOG_CHARACTERS}

router = APIRouter(tags=["deployments"])


@router.post("/deployments")
def report_deployment(instance: TheInstance, caller: TheCaller, report: Report) -> DeploymentView:
    """Report the end of a deploy, and if you can its start. Repeating a report changes nothing."""
    with instance.database.read() as connection:
        authorise(connection, caller, report.project_id, Right.REPORT)
    return deployment_view(instance, caller, record_report(instance, caller, report))


@router.get("/deployments")
def list_deployments(
    instance: TheInstance, caller: TheCaller, query: Annotated[DeploymentQuery, Query()]
) -> Listed[DeploymentView]:
    """The latest to start comes first."""
    with instance.database.read() as connection:
        authorise(connection, caller, query.project_id, Right.READ)
    return deployment_views.list_deployments(instance, caller, query)


@router.get("/deployments/{deployment_id}")
def get_deployment(instance: TheInstance, caller: TheCaller, deployment_id: Uuid) -> DeploymentView:
    return deployment_view(instance, caller, deployment_id)


@router.get("/builds")
def list_builds(
    instance: TheInstance, caller: TheCaller, query: Annotated[ListQuery, Query()]
) -> Listed[FailedBuildView]:
    """Failed deploys that came with a log, and failed CI on the production branch, latest first."""
    with instance.database.read() as connection:
        authorise(connection, caller, query.project_id, Right.READ)
    return list_failed_builds(instance, caller, query)
