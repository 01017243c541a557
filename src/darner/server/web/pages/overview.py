"""A project at a glance."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import APIRouter
from starlette.responses import Response

from darner.issues.trends import issues_seen
from darner.projects.binding import blocker_of
from darner.projects.capabilities import capabilities_of
from darner.projects.controls import controls_of
from darner.projects.settings import settings_of
from darner.runs.daily_costs import spent_since
from darner.runs.spending import model_is_priced, room_today
from darner.runs.views.filters import RunQuery, window_start
from darner.runs.views.listing import list_runs
from darner.runs.views.stats import StatsQuery, resource_activity, stats_of
from darner.server.web.menu import Entry
from darner.server.web.queries import query_of
from darner.server.web.visit import SignedIn

router = APIRouter()
ENTRIES = [Entry("main", 10, "Overview", "", "overview", "o")]


@router.get("/projects/{project_id}")
def show_overview(visit: SignedIn) -> Response:
    instance, project_id, query = visit.instance, visit.project_id, query_of(visit, StatsQuery)
    now = instance.now()
    start = window_start(query.days, now)

    def count() -> dict[str, Any]:
        with instance.database.read() as connection:
            seen = issues_seen(connection, project_id, start)
            return {"seen": seen, "resources": resource_activity(connection, query, now)}

    # Half of the page's time is the database's, which can count these beside the rest.
    with ThreadPoolExecutor(1) as aside:
        counts = aside.submit(count)
        latest = list_runs(instance, visit.caller, RunQuery(project_id=project_id, limit=5))
        parts = {one.name: one for one in capabilities_of(instance, project_id)}
        with instance.database.read() as connection:
            controls, priced = controls_of(connection), model_is_priced(connection) is not False
            facts: dict[str, Any] = {
                "stats": stats_of(connection, query, now),
                "room": room_today(connection, controls, now, public=False, priced=priced),
                "spent": spent_since(connection, project_id, start),
                "settings": settings_of(connection, project_id),
                "blocker": blocker_of(connection, project_id),
            }
    return visit.page(
        "overview.html",
        days=query.days,
        runs=latest.model_dump(mode="json")["data"],
        parts=parts,
        paused=controls.paused,
        priced=priced,
        **facts,
        **counts.result(),
    )
