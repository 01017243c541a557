"""Deployments, and the builds that failed."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.issues.deploys.build_views import list_failed_builds
from darner.issues.deploys.deployment_views import DeploymentQuery, list_deployments
from darner.projects.lists import ListQuery
from darner.projects.resources import resources_of
from darner.server.web.menu import Entry
from darner.server.web.queries import query_of
from darner.server.web.visit import SignedIn

router = APIRouter(prefix="/projects/{project_id}")
ENTRIES = [Entry("main", 45, "Deployments", "/deployments", "deploy", "d")]


@router.get("/deployments")
def show_deployments(visit: SignedIn) -> Response:
    query = query_of(visit, DeploymentQuery)
    with visit.instance.database.read() as connection:
        resources = resources_of(connection, visit.project_id)
    listed = list_deployments(visit.instance, visit.caller, query)
    return visit.page("deployments.html", listed=listed, query=query, resources=resources)


@router.get("/deployments/failed-builds")
def show_failed_builds(visit: SignedIn) -> Response:
    listed = list_failed_builds(visit.instance, visit.caller, query_of(visit, ListQuery))
    return visit.page("failed_builds.html", listed=listed)
