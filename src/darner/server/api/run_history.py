"""How a run came to its result."""

from fastapi import APIRouter, Response
from pydantic import BaseModel

from darner.issues.milestones import Mark, timeline_of
from darner.projects.fields import Moment, Uuid
from darner.records.times import iso
from darner.runs.transcripts import Exchange, transcript_of
from darner.runs.views.detail import require_readable
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import WholeList
from darner.server.api.views import list_answer

router = APIRouter(tags=["runs"])


class Milestone(BaseModel):
    kind: Mark
    time: Moment
    codes: tuple[str, ...]
    detail: str


@router.get("/runs/{run_id}/timeline")
def get_timeline(instance: TheInstance, caller: TheCaller, run_id: Uuid) -> WholeList[Milestone]:
    """What happened to a run and its issue, oldest first."""
    with instance.database.read() as connection:
        require_readable(connection, caller, run_id)
        found = timeline_of(connection, run_id)
    return WholeList[Milestone](data=[Milestone(**vars(one)) for one in found])


@router.get("/runs/{run_id}/transcript", response_model=WholeList[Exchange])
def get_transcript(instance: TheInstance, caller: TheCaller, run_id: Uuid) -> Response:
    """Each call that a run made to its model, oldest first."""
    with instance.database.read() as connection:
        require_readable(connection, caller, run_id)
    found = [one.model_dump() | {"time": iso(one.time)} for one in transcript_of(instance, run_id)]
    return list_answer(found)
