"""Signing in with a forge account, and attaching one to a person who came by a link."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Form, Query
from starlette.responses import RedirectResponse, Response

from darner.projects.fields import Uuid
from darner.projects.forge import sign_in as forge_sign_in
from darner.projects.forge.clients import CALLBACK_PATH, sign_in_forges
from darner.projects.forge.roles import identity_of
from darner.projects.forge.sign_in import Trip
from darner.records.problem import Problem
from darner.records.refusals import Forbidden
from darner.records.times import MINUTE
from darner.server.web.menu import Entry
from darner.server.web.pages.setup.frame import framed_page, origin_of
from darner.server.web.sessions import start_session
from darner.server.web.visit import Anyone, Guest, SignedIn, signed_in

router = APIRouter()
ENTRIES = [Entry("Access", 5, "Your account", "/settings/account")]

_TRIP_SECONDS = 10 * MINUTE


@router.get("/account")
@router.get("/projects/{project_id}/settings/account")
def show_account(visit: SignedIn) -> Response:
    with visit.instance.database.read() as connection:
        forges = [
            (forge, identity_of(connection, visit.caller.person_id, forge.url))
            for forge in sign_in_forges(connection)
        ]
    visit.form_targets += [origin_of(forge.url) for forge, _ in forges]
    return framed_page(visit, "setup/account.html", forges=forges)


@router.get("/login/forge")
def sign_in_at_forge(
    guest: Anyone, forge: Uuid, onward: Annotated[str, Query(alias="next", max_length=1000)] = "/"
) -> Response:
    return _leave(guest, *forge_sign_in.begin_trip(guest.instance, forge), onward)


@router.post("/account/attach")
def attach_at_forge(
    visit: SignedIn,
    forge: Annotated[Uuid, Form()],
    onward: Annotated[str, Form(alias="next", max_length=1000)] = "/account",
) -> Response:
    """A form, or another site could sign a browser in as its own person and then attach."""
    return _leave(visit, *forge_sign_in.begin_trip(visit.instance, forge, visit.caller), onward)


@router.get(CALLBACK_PATH)
def return_from_forge(
    guest: Anyone, state: str = "", code: Annotated[str, Query(max_length=2000)] = ""
) -> Response:
    instance, kept = guest.instance, guest.jar.get("trip") or {}
    onward = kept.pop("onward", "/")
    guest.jar.drop("trip")
    try:
        trip = forge_sign_in.returning_trip(instance, Trip(**kept) if kept else None, state)
        if not code:
            raise Forbidden("The forge did not sign you in.", "Try again, and allow darner there.")
        if not trip.person_id:
            start_session(guest.jar, forge_sign_in.sign_in_with_forge(instance, trip, code))
            return guest.redirect(onward)
        visit = signed_in(guest.request)
        forge_sign_in.attach_account(instance, trip, code, visit.caller if visit else None)
    except Problem as problem:
        return guest.redirect(onward if kept.get("person_id") else "/login", str(problem), "bad")
    return guest.redirect(onward, "Your forge account is attached. It now signs you in.")


def _leave(guest: Guest, page: str, trip: Trip, onward: str) -> Response:
    guest.jar.set("trip", asdict(trip) | {"onward": onward}, _TRIP_SECONDS)
    return guest.answer(RedirectResponse(page, 303))
