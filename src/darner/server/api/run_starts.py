"""Starts and cancels runs."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict

from darner.projects.access import Right, authorise
from darner.projects.audit import audit
from darner.projects.fields import Uuid
from darner.runs import cancelling, starting
from darner.runs.views.detail import require_readable, run_detail
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.details import RunDetail
from darner.server.api.views import view_answer

router = APIRouter(tags=["runs"])


class RunStart(BaseModel):
    model_config = ConfigDict(extra="forbid")

    project_id: Uuid
    issue_id: Uuid


@router.post("/runs", status_code=202, response_model=RunDetail)
def start_run(instance: TheInstance, caller: TheCaller, start: RunStart) -> Response:
    """Queues a run on any issue of the project. It counts toward the run limits."""
    with instance.database.write() as connection:
        authorise(connection, caller, start.project_id, Right.DECIDE)
        run_id = starting.start_for_person(
            connection, start.project_id, start.issue_id, caller.name, instance.now()
        )
        audit(
            connection,
            caller,
            "run.start",
            instance.now(),
            project_id=start.project_id,
            target_id=run_id,
            after={"issue_id": start.issue_id},
        )
    return view_answer(run_detail(instance, run_id), 202)


@router.post("/runs/{run_id}/cancel", response_model=RunDetail)
def cancel_run(instance: TheInstance, caller: TheCaller, run_id: Uuid) -> Response:
    """For a run that has not finished. Cancelling it again changes nothing."""
    with instance.database.write() as connection:
        require_readable(connection, caller, run_id)
        cancelling.cancel_run(connection, caller, run_id, instance.now())
    return view_answer(run_detail(instance, run_id))
