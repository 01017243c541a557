"""The list of issues, and one issue."""

import json
from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import Response

from darner.issues.events.samples import latest_event
from darner.issues.events.views import event_view
from darner.issues.listing import IssueQuery, list_issues
from darner.issues.lookup import authorised_issue
from darner.issues.trends import event_counts
from darner.projects.access import Right
from darner.projects.fields import Uuid
from darner.projects.resources import resources_of
from darner.projects.secrets import redactor_for
from darner.projects.settings import settings_of
from darner.records.statuses import IN_PROGRESS, IssueSource, IssueStatus
from darner.records.times import DAY, HOUR
from darner.runs.starting import may_start
from darner.runs.views.filters import window_start
from darner.runs.views.issue_detail import issue_detail
from darner.runs.views.traces import with_source
from darner.server.api.issues import IssueChange, change_issue
from darner.server.api.run_starts import RunStart, start_run
from darner.server.web.menu import Entry
from darner.server.web.queries import query_of
from darner.server.web.rendering import render
from darner.server.web.visit import SignedIn

router = APIRouter()
ENTRIES = [Entry("main", 20, "Issues", "/issues", "issue", "i")]

_DAYS = 30
_DONE = {"resolved": "Resolved.", "ignored": "Ignored.", "open": "Reopened."}


@router.get("/projects/{project_id}/issues")
def show_issues(visit: SignedIn) -> Response:
    query = query_of(visit, IssueQuery, status="open")
    listed = list_issues(visit.instance, visit.caller, query)
    with visit.instance.database.read() as connection:
        resources = resources_of(connection, visit.project_id)
        environments = settings_of(connection, visit.project_id).environments
    seen = (issue.environment for issue in listed.data)
    return visit.page(
        "issues.html",
        query=query,
        listed=listed,
        resources=resources,
        environments=sorted({*environments, *seen, *filter(None, [query.environment])}),
        sources=IssueSource,
        hour=int(visit.instance.now() // HOUR),
    )


@router.get("/issues/{issue_id}")
def show_issue(visit: SignedIn, issue_id: Uuid) -> Response:
    instance = visit.instance
    start = window_start(_DAYS, instance.now())
    with instance.database.read() as connection:
        issue = authorised_issue(connection, visit.caller, issue_id, Right.READ)
        counts = event_counts(connection, issue.id, start, DAY, _DAYS)
        event = latest_event(connection, issue.id)
    visit.enter(issue.project_id)
    redactor = redactor_for(instance, issue.project_id)
    return visit.page(
        "issue.html",
        issue=issue_detail(instance, issue.id),
        event=event
        and event_view(with_source(instance, issue.project_id, event, redactor), redactor),
        days=[start + n * DAY for n in range(_DAYS)],
        counts=counts,
        IN_PROGRESS=IN_PROGRESS,
        may_start=may_start(issue.channel),
    )


@router.get("/issues/{issue_id}/events.svg")
def draw_events(visit: SignedIn, issue_id: Uuid) -> Response:
    """The last 24 hours. A list loads these after itself, since one issue can have a million."""
    start = (visit.instance.now() // HOUR - 23) * HOUR
    with visit.instance.database.read() as connection:
        issue = authorised_issue(connection, visit.caller, issue_id, Right.READ)
        counts = event_counts(connection, issue.id, start, HOUR, 24)
    kept = {"Cache-Control": "private, max-age=3600"}
    return visit.answer(
        Response(render("sparkline.svg", counts=counts), 200, kept, "image/svg+xml")
    )


@router.post("/issues/{issue_id}/status")
def set_status(visit: SignedIn, issue_id: Uuid, status: Annotated[IssueStatus, Form()]) -> Response:
    change_issue(visit.instance, visit.caller, issue_id, IssueChange(status=status))
    return visit.back(_DONE[status])


@router.post("/projects/{project_id}/runs")
def start_a_run(visit: SignedIn, issue_id: Annotated[Uuid, Form()]) -> Response:
    start = RunStart(project_id=visit.project_id, issue_id=issue_id)
    run = json.loads(bytes(start_run(visit.instance, visit.caller, start).body))
    return visit.redirect(f"/runs/{run['id']}")
