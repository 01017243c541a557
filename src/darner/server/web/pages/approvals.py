"""The fixes that wait for a person, and each decision that a person can make about a run."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import Response

from darner.delivery.approval.waiting import count_waiting, waiting_runs
from darner.projects.fields import Sha256, Uuid
from darner.projects.lists import ListQuery
from darner.server.api import approvals, run_starts
from darner.server.web.menu import Entry
from darner.server.web.pages.runs import run_context
from darner.server.web.queries import query_of
from darner.server.web.visit import SignedIn

router = APIRouter()
ENTRIES = [Entry("main", 40, "Approvals", "/approvals", "approval", "a", count=count_waiting)]

Hash = Annotated[Sha256, Form()]


@router.get("/projects/{project_id}/approvals")
def show_approvals(visit: SignedIn, run: str = "") -> Response:
    listed = waiting_runs(visit.instance, visit.caller, query_of(visit, ListQuery, limit=20))
    chosen = min(listed.data, key=lambda fix: fix.id != run, default=None)
    shown = run_context(visit, chosen.id) if chosen else {}
    return visit.page("approvals.html", listed=listed, chosen=chosen, **shown)


@router.post("/runs/{run_id}/approve")
def approve(visit: SignedIn, run_id: Uuid, diff_sha256: Hash) -> Response:
    body = approvals.RunApproving(diff_sha256=diff_sha256)
    approvals.approve_run(visit.instance, visit.caller, run_id, body)
    return visit.back("Approved. darner is publishing the fix.")


@router.post("/runs/{run_id}/reject")
def reject(visit: SignedIn, run_id: Uuid) -> Response:
    approvals.reject_run(visit.instance, visit.caller, run_id)
    return visit.back("Rejected. The fix stays on its run.")


@router.post("/projects/{project_id}/runs/{run_id}/open")
def open_held_fix(visit: SignedIn, run_id: Uuid, diff_sha256: Hash, jobs_sha256: Hash) -> Response:
    body = approvals.HeldFixOpen(
        project_id=visit.project_id, run_id=run_id, diff_sha256=diff_sha256, jobs_sha256=jobs_sha256
    )
    approvals.open_a_held_fix(visit.instance, visit.caller, body)
    return visit.back("darner is opening the fix.")


@router.post("/runs/{run_id}/publish")
def publish_again(visit: SignedIn, run_id: Uuid) -> Response:
    approvals.publish_run(visit.instance, visit.caller, run_id)
    return visit.back("darner is trying again to publish the fix.")


@router.post("/runs/{run_id}/ci")
def start_ci(visit: SignedIn, run_id: Uuid, commit: Annotated[str, Form()]) -> Response:
    approvals.start_run_ci(visit.instance, visit.caller, run_id, approvals.CiRequest(commit=commit))
    return visit.back("darner is starting CI.")


@router.post("/runs/{run_id}/cancel")
def cancel(visit: SignedIn, run_id: Uuid) -> Response:
    run_starts.cancel_run(visit.instance, visit.caller, run_id)
    return visit.back("Cancelled.")
