"""The security sign-off for fixes of review findings."""

from fastapi import APIRouter
from starlette.responses import Response

from darner.projects.sign_off import sign_off_of
from darner.server.api import reviews as api
from darner.server.web.forms import Filled, Posted
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn, Visit

router = APIRouter(prefix="/projects/{project_id}/settings/sign-off")
ENTRIES = [Entry("Instance", 60, "Security sign-off", "/settings/sign-off")]


@router.get("")
def show_sign_off(visit: SignedIn) -> Response:
    return _show(visit, Filled())


@router.post("")
def record_sign_off(visit: SignedIn, form: Posted) -> Response:
    with form.catching("note"):
        api.record_sign_off(visit.instance, visit.caller, form.read(api.Signing))
        return visit.redirect(f"{visit.here}/settings/sign-off", "Recorded the sign-off.")
    return _show(visit, form)


@router.post("/withdraw")
def withdraw_sign_off(visit: SignedIn) -> Response:
    api.withdraw_sign_off(visit.instance, visit.caller)
    return visit.redirect(f"{visit.here}/settings/sign-off", "Withdrew the sign-off.")


def _show(visit: Visit, form: Filled) -> Response:
    with visit.instance.database.read() as connection:
        signed = sign_off_of(connection)
    return visit.page("settings/sign_off.html", form.status, form=form, signed=signed)
