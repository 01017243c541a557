"""Fixes that wait for a person, and what a person can do about a fix."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from darner.delivery.approval import approvals
from darner.delivery.approval.held_fixes import open_held_fix
from darner.delivery.approval.requeueing import publish_again
from darner.delivery.approval.waiting import WaitingFix, waiting_fixes
from darner.delivery.pulls.ci_requests import ask_for_ci
from darner.projects.access import Right, authorise
from darner.projects.fields import Sha256, Uuid
from darner.projects.lists import Listed, ListQuery
from darner.runs.views.detail import run_detail
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.details import RunDetail
from darner.server.api.shapes import Body, ProjectBody
from darner.server.api.views import view_answer

router = APIRouter(tags=["approvals"])


class RunApproving(Body):
    diff_sha256: Sha256 = Field(description="The run's, as you read it.")


class HeldFixOpen(ProjectBody, RunApproving):
    run_id: Uuid
    jobs_sha256: Sha256 = Field(description="From the run's `held_workflows`.")


class CiRequest(Body):
    commit: str | None = Field(
        default=None, pattern=r"^[0-9a-f]{40,64}$", description="Only if the fix is still at it."
    )


@router.get("/approvals", response_model=Listed[WaitingFix])
def list_approvals(
    instance: TheInstance, caller: TheCaller, query: Annotated[ListQuery, Query()]
) -> Response:
    """Drafts and revisions to approve, and fixes that workflows hold, oldest first."""
    with instance.database.read() as connection:
        authorise(connection, caller, query.project_id, Right.READ)
    return view_answer(waiting_fixes(instance, caller, query).model_dump(mode="json"))


@router.post("/runs/{run_id}/approve", status_code=202, response_model=RunDetail)
def approve_run(
    instance: TheInstance, caller: TheCaller, run_id: Uuid, body: RunApproving
) -> Response:
    """Queues the fix to be published. It takes a maintainer in person."""
    approvals.approve(instance, caller, run_id, body.diff_sha256)
    return view_answer(run_detail(instance, run_id), 202)


@router.post("/runs/{run_id}/reject", response_model=RunDetail)
def reject_run(instance: TheInstance, caller: TheCaller, run_id: Uuid) -> Response:
    """The fix stays on the run, which ends as `declined`."""
    with instance.database.write() as connection:
        approvals.reject(connection, caller, run_id, instance.now())
    return view_answer(run_detail(instance, run_id))


@router.post("/runs/{run_id}/publish", status_code=202, response_model=RunDetail)
def publish_run(instance: TheInstance, caller: TheCaller, run_id: Uuid) -> Response:
    """Tries again to publish a fix that stayed on its run. No model is asked."""
    with instance.database.write() as connection:
        publish_again(connection, caller, run_id, instance.now())
    return view_answer(run_detail(instance, run_id), 202)


@router.post("/runs/{run_id}/ci", status_code=202, response_model=RunDetail)
def start_run_ci(
    instance: TheInstance, caller: TheCaller, run_id: Uuid, body: CiRequest
) -> Response:
    """As `@darner ci`. Your account on the forge must be able to push."""
    ask_for_ci(instance, caller, run_id, body.commit)
    return view_answer(run_detail(instance, run_id), 202)


@router.post("/held-fix-opens", status_code=202, response_model=RunDetail)
def open_a_held_fix(instance: TheInstance, caller: TheCaller, body: HeldFixOpen) -> Response:
    """Opens one fix past the jobs that hold it. It takes the owner in person."""
    open_held_fix(instance, caller, **body.model_dump())
    return view_answer(run_detail(instance, body.run_id), 202)
