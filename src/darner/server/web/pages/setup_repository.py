"""Chooses a repository, and makes its project on the way."""

import re

from fastapi import APIRouter
from starlette.responses import Response

from darner.forges.reach import MAX_LISTED
from darner.projects.access import Right, authorise, require_operator
from darner.projects.forge_choices import reach_of_accounts
from darner.projects.links import link_of
from darner.records.problem import Problem
from darner.server.api import projects, repositories
from darner.server.web.setup_frame import REFUSALS, SettingUp, Typed, framed_page, turned_back
from darner.server.web.setup_steps import path_to
from darner.server.web.visit import Visit

router = APIRouter()


@router.get("/setup/repository")
def show_repositories(visit: SettingUp, by: str = "") -> Response:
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
    return framed_page(visit, "setup/repository.html", "repository", **shown)


@router.post("/setup/repository")
def connect_repository(
    visit: SettingUp,
    url: Typed = "",
    name: Typed = "",
    branch: Typed = "",
    folder: Typed = "",
    token: Typed = "",
) -> Response:
    given = {"url": url, "production_branch": branch, "root_directory": folder, "token": token}
    wanted = {field: value.strip() for field, value in given.items() if value.strip()}
    try:
        if "url" not in wanted:
            raise Problem("No repository is chosen.", "Choose one, or give its address.")
        project_id = _connect(visit, name.strip() or name_for(wanted["url"]), wanted)
    except REFUSALS as error:
        # An address can hold a password.
        safe = "" if "@" in url else url
        return turned_back(visit, error, url=safe, name=name, branch=branch, folder=folder)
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


def _connect(visit: Visit, name: str, wanted: dict[str, str]) -> str:
    """A project that was made for a repository that can't be read is deleted again."""
    instance, caller = visit.instance, visit.caller
    project = visit.project or projects.create_project(
        instance, caller, projects.NewProject(name=name)
    )
    try:
        new = repositories.NewGitConnection.model_validate(wanted | {"project_id": project.id})
        repositories.connect_repository(instance, caller, new)
    except REFUSALS:
        if not visit.project:
            projects.delete_project(instance, caller, project.id)
        raise
    return project.id
