"""A project's repository, and its resources."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.projects.fields import Uuid
from darner.projects.links import link_of
from darner.records.statuses import ResourceType
from darner.server.api import projects, repositories
from darner.server.web.filters import words
from darner.server.web.forms import Filled, Posted
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn, Visit

router = APIRouter(prefix="/projects/{project_id}/settings")
ENTRIES = [Entry("Connections", 1, "Repository", "/settings/repository")]


@router.get("/repository")
def show_repository(visit: SignedIn) -> Response:
    return _show(visit, Filled())


@router.post("/repository")
def connect_repository(visit: SignedIn, form: Posted) -> Response:
    with form.catching("url"):
        known = {"project_id": visit.project_id, "root_directory": form.text("root_directory")}
        body = form.read(repositories.NewGitConnection, **known)
        repositories.connect_repository(visit.instance, visit.caller, body)
        return _done(visit, "Connected. darner can read the repository.")
    return _show(visit, form)


@router.post("/repository/disconnect")
def disconnect_repository(visit: SignedIn) -> Response:
    repositories.disconnect_repository(visit.instance, visit.caller, visit.project_id)
    return _done(visit, "Disconnected.")


@router.post("/resources")
def save_resource(visit: SignedIn, form: Posted) -> Response:
    with form.catching("root"):
        body = form.read(
            projects.ResourceChange, project_id=visit.project_id, root=form.text("root")
        )
        saved = projects.save_resource(visit.instance, visit.caller, body)
        return _done(visit, f"Saved {saved.name}.")
    return _show(visit, form)


@router.post("/resources/{resource_id}/remove")
def remove_resource(visit: SignedIn, resource_id: Uuid) -> Response:
    projects.remove_resource(visit.instance, visit.caller, visit.project_id, resource_id)
    return _done(visit, "Removed the resource, and revoked its keys.")


def _done(visit: Visit, notice: str) -> Response:
    return visit.redirect(f"{visit.here}/settings/repository", notice)


def _show(visit: Visit, form: Filled) -> Response:
    with visit.instance.database.read() as connection:
        link = link_of(connection, visit.project_id)
    return visit.page(
        "settings/repository.html",
        form.status,
        form=form,
        repository=repositories.linked_repository(link),
        trouble=link and link.trouble and f"{link.trouble} {link.trouble_remedy}",
        resources=projects.get_project(visit.instance, visit.caller, visit.project_id).resources,
        types=[(kind, words(kind)) for kind in ResourceType],
    )
