"""The settings page of a project's notifications."""

from typing import Annotated, Any

from fastapi import APIRouter, Form
from pydantic import ValidationError
from starlette.responses import Response

from darner.delivery.notifications.destinations import NewDestination, add_destination
from darner.delivery.notifications.sending import send_test
from darner.projects.fields import Uuid
from darner.records.notifications import DestinationKind, Topic
from darner.records.problem import Problem
from darner.server.api import notifications
from darner.server.refusals import refusal_of
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn, Visit

_PATH = "/settings/notifications"
_MISTAKES = {
    "name": "A name has up to 100 letters, digits, spaces and `. @ + / -`.",
    "topics": "Choose at least one topic.",
}

router = APIRouter(prefix="/projects/{project_id}" + _PATH)
ENTRIES = [Entry("Connections", 40, "Notifications", _PATH)]

Text = Annotated[str, Form()]


@router.get("")
def show_notifications(visit: SignedIn) -> Response:
    return _page(visit)


@router.post("")
def add(
    visit: SignedIn,
    kind: Annotated[DestinationKind, Form()],
    name: Text = "",
    url: Text = "",
    topics: Annotated[list[Topic] | None, Form()] = None,
) -> Response:
    """A signing secret is shown in this answer, so that no cookie or address holds it."""
    typed: dict[str, Any] = {"kind": kind, "name": name.strip(), "topics": topics or []}
    try:
        new = NewDestination(project_id=visit.project_id, url=url, **typed)
        added = add_destination(visit.instance, visit.caller, new)
    except (Problem, ValidationError) as error:
        status, refused = refusal_of(error)
        problem = str(error) if isinstance(error, Problem) else _mistake(error) or refused.message
        return _page(visit, status, typed=typed, problem=problem)
    if added.signing_secret:
        return _page(visit, added=added)
    return visit.redirect(visit.here + _PATH, f"Added {added.name}. Send a test to try it.")


@router.post("/{destination_id}/test")
def try_out(visit: SignedIn, destination_id: Uuid) -> Response:
    if error := send_test(visit.instance, visit.caller, visit.project_id, destination_id):
        return visit.redirect(visit.here + _PATH, f"The test was not delivered. {error}", "bad")
    return visit.redirect(visit.here + _PATH, "The test was delivered.")


@router.post("/{destination_id}/remove")
def remove(visit: SignedIn, destination_id: Uuid) -> Response:
    asking = visit.instance, visit.caller, visit.project_id
    notifications.remove_notification_destination(*asking, destination_id)
    return visit.redirect(visit.here + _PATH, "Removed.")


def _mistake(error: ValidationError) -> str | None:
    return _MISTAKES.get(str(error.errors()[0]["loc"][0]))


def _page(visit: Visit, status: int = 200, **shown: Any) -> Response:
    asking = visit.instance, visit.caller, visit.project_id
    found = notifications.list_notification_destinations(*asking).data
    blank = {"kind": DestinationKind.SLACK, "name": "", "topics": list(Topic)}
    context = {"typed": blank, "problem": "", "added": None, **shown}
    return visit.page("notifications.html", status, destinations=found, topics=Topic, **context)
