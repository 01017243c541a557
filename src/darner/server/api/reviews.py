"""Reviews of pull requests, fixes of their findings, and the sign-off that those need."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from darner.projects import sign_off
from darner.projects.access import Right, authorise
from darner.projects.fields import Moment, Uuid
from darner.projects.lists import Listed
from darner.records.pulls import Delivery
from darner.runs.views.detail import run_detail
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.details import RunDetail
from darner.server.api.shapes import Answer, Body, ProjectBody
from darner.server.api.views import view_answer
from darner.sources.review import views
from darner.sources.review.asking import ask_for_review
from darner.sources.review.fixing import ask_for_fix
from darner.sources.review.rules import MAX_FINDINGS

router = APIRouter(tags=["reviews"])


class ReviewRequest(ProjectBody):
    number: int = Field(ge=1, le=views.MAX_NUMBER, strict=True, description="A pull request's.")


class FindingsRequest(Body):
    finding_ids: list[Uuid] | None = Field(
        default=None,
        min_length=1,
        max_length=MAX_FINDINGS,
        description="By default, the most severe of those that are left.",
    )
    delivery: Literal["stacked", "commit"] = "stacked"


class Signing(Body):
    note: str = Field(
        default="", max_length=sign_off.MAX_NOTE, description="What was assessed, or a ticket."
    )


class RecordedSignOff(Answer):
    by: str
    at: Moment
    note: str


class SignOffState(Answer):
    sign_off: RecordedSignOff | None


@router.post("/reviews", status_code=202)
def request_review(
    instance: TheInstance, caller: TheCaller, body: ReviewRequest
) -> views.PullReview:
    """Queues a review of the pull request's head. A head that has one gets that one back."""
    review_id = ask_for_review(instance, caller, body.project_id, body.number)
    return views.review_detail(instance, caller, review_id)


@router.get("/reviews")
def list_reviews(
    instance: TheInstance, caller: TheCaller, query: Annotated[views.ReviewQuery, Query()]
) -> Listed[views.PullReviewSummary]:
    """Newest first."""
    with instance.database.read() as connection:
        authorise(connection, caller, query.project_id, Right.READ)
    return views.list_reviews(instance, caller, query)


@router.get("/reviews/{review_id}")
def get_review(instance: TheInstance, caller: TheCaller, review_id: Uuid) -> views.PullReview:
    """With its findings, their fixes, and why you can't start one if you can't."""
    return views.review_detail(instance, caller, review_id)


@router.post("/reviews/{review_id}/fixes", status_code=202, response_model=RunDetail)
def fix_findings(
    instance: TheInstance, caller: TheCaller, review_id: Uuid, body: FindingsRequest
) -> Response:
    """Queues one run for the findings. Sent again while that run lasts, it gives the same run."""
    delivery, asked = Delivery(body.delivery), body.finding_ids or ()
    run_id = ask_for_fix(instance, caller, review_id, delivery, asked)
    return view_answer(run_detail(instance, run_id), 202)


@router.get("/review-sign-off")
def get_sign_off(instance: TheInstance) -> SignOffState:
    """The security sign-off for review fixes, which holds for every project."""
    with instance.database.read() as connection:
        return SignOffState.model_validate({"sign_off": sign_off.sign_off_of(connection)})


@router.put("/review-sign-off")
def record_sign_off(instance: TheInstance, caller: TheCaller, body: Signing) -> SignOffState:
    """It takes the instance's owner in person."""
    with instance.database.write() as connection:
        signed = sign_off.record_sign_off(connection, caller, body.note, instance.now())
    return SignOffState.model_validate({"sign_off": signed})


@router.delete("/review-sign-off")
def withdraw_sign_off(instance: TheInstance, caller: TheCaller) -> SignOffState:
    """No project starts a review fix until there is a new one."""
    with instance.database.write() as connection:
        sign_off.withdraw_sign_off(connection, caller, instance.now())
    return SignOffState(sign_off=None)
