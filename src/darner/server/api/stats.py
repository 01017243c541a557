"""Counts what darner did, by day and by resource."""

from typing import Annotated

from fastapi import APIRouter, Query

from darner.projects.access import Right, authorise
from darner.runs.views.stats import ResourceActivity, Stats, StatsQuery, resource_activity, stats_of
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import WholeList

router = APIRouter(tags=["stats"])


@router.get("/stats")
def get_stats(
    instance: TheInstance, caller: TheCaller, query: Annotated[StatsQuery, Query()]
) -> Stats:
    """Every day of the window is there, oldest first."""
    with instance.database.read() as connection:
        authorise(connection, caller, query.project_id, Right.READ)
        return stats_of(connection, query, instance.now())


@router.get("/resources")
def list_resources(
    instance: TheInstance, caller: TheCaller, query: Annotated[StatsQuery, Query()]
) -> WholeList[ResourceActivity]:
    """The counts add up to the totals of the stats for the same window and category."""
    with instance.database.read() as connection:
        authorise(connection, caller, query.project_id, Right.READ)
        return WholeList[ResourceActivity](
            data=resource_activity(connection, query, instance.now())
        )
