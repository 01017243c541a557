"""Reviews of pull requests, and the fixes of their findings."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form
from starlette.responses import Response

from darner.projects.fields import Uuid
from darner.records.pulls import Delivery
from darner.server.web.menu import Entry
from darner.server.web.queries import query_of
from darner.server.web.visit import SignedIn
from darner.sources.review.asking import ask_for_review
from darner.sources.review.fixing import ask_for_fix
from darner.sources.review.rules import MAX_FINDINGS
from darner.sources.review.views import MAX_NUMBER, ReviewQuery, list_reviews, review_detail

router = APIRouter()
ENTRIES = [Entry("main", 50, "Reviews", "/reviews", "review", "v")]


@router.get("/projects/{project_id}/reviews")
def show_reviews(visit: SignedIn) -> Response:
    listed = list_reviews(visit.instance, visit.caller, query_of(visit, ReviewQuery))
    return visit.page("reviews.html", listed=listed.model_dump(mode="json"))


@router.post("/projects/{project_id}/reviews")
def start_review(visit: SignedIn, number: Annotated[int, Form(ge=1, le=MAX_NUMBER)]) -> Response:
    review_id = ask_for_review(visit.instance, visit.caller, visit.project_id, number)
    return visit.redirect(f"/reviews/{review_id}")


@router.get("/reviews/{review_id}")
def show_review(visit: SignedIn, review_id: Uuid) -> Response:
    review = review_detail(visit.instance, visit.caller, review_id)
    visit.enter(review.project_id)
    return visit.page("review.html", review=review.model_dump(mode="json"))


@router.post("/reviews/{review_id}/fixes")
def start_fix(
    visit: SignedIn,
    review_id: Uuid,
    delivery: Annotated[Literal["stacked", "commit"], Form()],
    findings: Annotated[str, Form(min_length=36, max_length=37 * MAX_FINDINGS)],
) -> Response:
    """Each button's value names its findings, so a run fixes only those that the page showed."""
    asked = findings.split(",")
    run_id = ask_for_fix(visit.instance, visit.caller, review_id, Delivery(delivery), asked)
    return visit.redirect(f"/runs/{run_id}", "The fix has started.")
