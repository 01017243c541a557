"""The front page leads on: to a project, or to making the first."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.server.web.visit import SignedIn

router = APIRouter()


@router.get("/")
def show_home(visit: SignedIn) -> Response:
    if len(visit.projects) == 1:
        return visit.redirect(f"/projects/{visit.projects[0].id}")
    if visit.caller.operator and not visit.projects:
        return visit.redirect("/setup")
    return visit.page("projects.html")
