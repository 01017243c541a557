"""Reads runs."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from darner.projects.access import Right, authorise
from darner.projects.fields import Uuid
from darner.runs.views import detail, listing
from darner.runs.views.filters import RunQuery
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.details import RunDetail
from darner.server.api.views import view_answer

router = APIRouter(tags=["runs"])


@router.get("/runs")
def list_runs(
    instance: TheInstance, caller: TheCaller, query: Annotated[RunQuery, Query()]
) -> listing.RunList:
    """Filters combine. Keep them while paging."""
    with instance.database.read() as connection:
        authorise(connection, caller, query.project_id, Right.READ)
    return listing.list_runs(instance, caller, query)


@router.get("/runs/{run_id}", response_model=RunDetail)
def get_run(
    instance: TheInstance, caller: TheCaller, run_id: Uuid, project_id: Uuid | None = None
) -> Response:
    """With its diagnosis, diff, proof and review, once it has them."""
    with instance.database.read() as connection:
        detail.require_readable(connection, caller, run_id, project_id)
    return view_answer(detail.run_detail(instance, run_id))
