"""Chooses a repository, and makes its project on the way."""

import re

from fastapi import APIRouter
from pydantic import ValidationError
from starlette.responses import Response

from darner.forges.reach import MAX_LISTED
from darner.projects.access import Right, authorise, require_operator
from darner.projects.forge.choices import reach_of_accounts
from darner.projects.links import link_of
from darner.records.problem import Problem
from darner.server.api import projects, repositories
from darner.server.web.forms import Filled, Posted
from darner.server.web.pages.setup.frame import SettingUp, framed_page
from darner.server.web.pages.setup.steps import path_to
from darner.server.web.visit import Visit

router = APIRouter()


@router.get("/setup/repository")
def show_repositories(visit: SettingUp, by: str = "") -> Response:
    return _show(visit, Filled(), by)


@router.post("/setup/repository")
def connect_repository(visit: SettingUp, form: Posted, by: str = "") -> Response:
    with form.catching():
        if not form.text("url"):
            raise Problem("No repository is chosen.", "Choose one, or give its address.")
        return _onward(visit, _connect(visit, form))
    return _show(visit, form, by)


def _show(visit: Visit, form: Filled, by: str) -> Response:
    link = None
    with visit.instance.database.read() as connection:
        if visit.project:
            authorise(connection, visit.caller, visit.project_id, Right.AUTHORISE)
            link = link_of(connection, visit.project_id)
        else:
            require_operator(visit.caller)
    is_listed = visit.caller.operator and by != "address"
    reaches = reach_of_accounts(visit.instance, visit.caller) if is_listed else []
    shown = {"reaches": reaches, "link": link, "most": MAX_LISTED, "by": by}
    return framed_page(visit, "setup/repository.html", "repository", form, **shown)


def _onward(visit: Visit, project_id: str) -> Response:
    with visit.instance.database.read() as connection:
        link = link_of(connection, project_id)
    assert link
    said = f"Connected {link.full_name}, at its branch {link.production_branch}."
    if link.trouble:
        trouble = f"{said} {link.trouble} {link.trouble_remedy} Then connect it again."
        return visit.redirect(path_to("repository", project_id), trouble, "warn")
    return visit.redirect(path_to("errors", project_id), said)


def name_for(url: str) -> str:
    last = re.split(r"[/:@]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
    return re.sub(r"[^\w.-]", "-", last).lstrip(".-")[:100] or "project"


def _connect(visit: Visit, form: Filled) -> str:
    """A project that was made for a repository that can't be read is deleted again."""
    instance, caller = visit.instance, visit.caller
    name = form.text("name") or name_for(form.text("url"))
    project = visit.project or projects.create_project(
        instance, caller, projects.NewProject(name=name)
    )
    try:
        new = form.read(repositories.NewGitConnection, project_id=project.id)
        repositories.connect_repository(instance, caller, new)
    except (Problem, ValidationError):
        if not visit.project:
            projects.delete_project(instance, caller, project.id)
        raise
    return project.id
