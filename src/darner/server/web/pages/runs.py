"""The list of runs, one run, and its transcript."""

from typing import Any

from fastapi import APIRouter
from starlette.responses import Response

from darner.issues.milestones import timeline_of
from darner.projects.fields import Uuid
from darner.projects.links import link_of
from darner.projects.resources import resources_of
from darner.records import run_words
from darner.records.holds import HoldCode
from darner.records.refusals import NotFound
from darner.runs.starting import may_start
from darner.runs.transcripts import transcript_of
from darner.runs.views.detail import require_readable, run_detail
from darner.runs.views.filters import RunQuery
from darner.runs.views.listing import list_runs
from darner.runs.views.permalinks import commit_pages
from darner.server.web.menu import Entry
from darner.server.web.queries import query_of
from darner.server.web.visit import SignedIn, Visit

router = APIRouter()
ENTRIES = [Entry("main", 30, "Runs", "/runs", "run", "r")]


@router.get("/projects/{project_id}/runs")
def show_runs(visit: SignedIn) -> Response:
    query = query_of(visit, RunQuery, include="counts")
    listed = list_runs(visit.instance, visit.caller, query).model_dump(mode="json")
    with visit.instance.database.read() as connection:
        resources = resources_of(connection, visit.project_id)
    return visit.page("runs.html", query=query, listed=listed, resources=resources)


@router.get("/runs/{run_id}")
def show_run(visit: SignedIn, run_id: Uuid) -> Response:
    shown = run_context(visit, run_id)
    with visit.instance.database.read() as connection:
        timeline = timeline_of(connection, run_id)
    return visit.page("run.html", timeline=timeline, **shown)


@router.get("/runs/{run_id}/fix.diff")
def download_diff(visit: SignedIn, run_id: Uuid) -> Response:
    run = run_context(visit, run_id)["run"]
    if not run["diff_applies"]:
        raise NotFound("The run has no diff that applies.", "Read its page.")
    saved = {"Content-Disposition": f'attachment; filename="darner-{run_id[:8]}.diff"'}
    return visit.answer(Response(run["diff"], 200, saved, "text/plain"))


@router.get("/runs/{run_id}/transcript")
def show_transcript(visit: SignedIn, run_id: Uuid) -> Response:
    shown = run_context(visit, run_id)
    return visit.page("transcript.html", exchanges=transcript_of(visit.instance, run_id), **shown)


def run_context(visit: Visit, run_id: str) -> dict[str, Any]:
    """What the macros of `run_course.html` and `run_work.html` need."""
    with visit.instance.database.read() as connection:
        require_readable(connection, visit.caller, run_id)
    run = run_detail(visit.instance, run_id)
    visit.enter(run["project_id"])
    with visit.instance.database.read() as connection:
        files, link = commit_pages(connection, run_id), link_of(connection, visit.project_id)
    return {
        "run": run,
        "files_url": files,
        "on_forge": bool(link and link.forge_account_id),
        "may_start": may_start(run["issue"]["channel"]),
        "said": run_words,
        "HoldCode": HoldCode,
    }
