"""The settings page of a project's notifications."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.delivery.notifications.destinations import NewDestination, add_destination
from darner.delivery.notifications.sending import send_test
from darner.projects.fields import Uuid
from darner.records.notifications import Topic
from darner.records.problem import Problem
from darner.server.api import notifications
from darner.server.web.forms import Filled, Posted
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn, Visit

_PATH = "/settings/notifications"

router = APIRouter(prefix="/projects/{project_id}" + _PATH)
ENTRIES = [Entry("Connections", 40, "Notifications", _PATH)]


@router.get("")
def show_notifications(visit: SignedIn) -> Response:
    return _page(visit, Filled())


@router.post("")
def add(visit: SignedIn, form: Posted) -> Response:
    """A signing secret is shown in this answer, so that no cookie or address holds it."""
    with form.catching():
        if not (topics := form.text("topics").split()):
            raise Problem("No topic is ticked.", "Choose at least one topic.")
        new = form.read(NewDestination, project_id=visit.project_id, topics=topics)
        added = add_destination(visit.instance, visit.caller, new)
        if added.signing_secret:
            return _page(visit, Filled(), added)
        return visit.redirect(visit.here + _PATH, f"Added {added.name}. Send a test to try it.")
    return _page(visit, form)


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


def _page(visit: Visit, form: Filled, added: object = None) -> Response:
    asking = visit.instance, visit.caller, visit.project_id
    found = notifications.list_notification_destinations(*asking).data
    shown = {"destinations": found, "topics": Topic, "added": added}
    return visit.page("settings/notifications.html", form.status, form=form, **shown)
