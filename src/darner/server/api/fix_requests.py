"""Asks for a fix of an issue on the forge."""

from fastapi import APIRouter, Response
from pydantic import Field

from darner.projects.access import Right, authorise
from darner.runs.views.detail import run_detail
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.details import RunDetail
from darner.server.api.shapes import ProjectBody
from darner.server.api.views import view_answer
from darner.sources.forge.asking import ask_in_person

router = APIRouter(tags=["runs"])


class FixRequest(ProjectBody):
    issue: str = Field(max_length=2000, description="Its URL, or its number as `#12`.")


@router.post("/fix-requests", status_code=202, response_model=RunDetail)
def request_fix(instance: TheInstance, caller: TheCaller, asked: FixRequest) -> Response:
    """Queues a run on the issue as it stands. A refusal is 409, and a `not_eligible` run."""
    with instance.database.read() as connection:
        authorise(connection, caller, asked.project_id, Right.DECIDE)
    run_id = ask_in_person(instance, asked.project_id, asked.issue, caller)
    return view_answer(run_detail(instance, run_id), 202)
