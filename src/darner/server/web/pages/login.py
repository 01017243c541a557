"""Signs a browser in with a one-time link, and out again."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Query
from starlette.responses import Response

from darner.projects.forge.clients import sign_in_forges
from darner.projects.people import sign_in
from darner.projects.people.revoking import revoke_token
from darner.records.refusals import Unauthenticated
from darner.server.web.sessions import drop_session, start_session
from darner.server.web.visit import Anyone, SignedIn

router = APIRouter()


@router.get(sign_in.PATH)
def show_login(
    guest: Anyone, code: str = "", onward: Annotated[str, Query(alias="next")] = "/"
) -> Response:
    """Chat programs fetch links to preview them, so this neither uses the code nor checks it."""
    if code and not re.fullmatch(sign_in.CODE, code):
        return _login(guest, onward, problem="This link is not whole. Copy all of it.", status=400)
    return _login(guest, onward, code)


@router.post(sign_in.PATH)
def use_link(
    guest: Anyone,
    code: Annotated[str, Form(max_length=200)],
    onward: Annotated[str, Form(alias="next")] = "/",
) -> Response:
    try:
        with guest.instance.database.write() as connection:
            _, token = sign_in.redeem(connection, code, "browser", guest.instance.now())
    except Unauthenticated as problem:
        return _login(guest, onward, problem=str(problem), status=401)
    start_session(guest.jar, token)
    return guest.redirect(onward)


@router.post("/logout")
def sign_out(visit: SignedIn) -> Response:
    now = visit.instance.now()
    with visit.instance.database.write() as connection:
        revoke_token(connection, visit.caller, visit.caller.token_id, now, keep_made=True)
    drop_session(visit.jar)
    return visit.redirect(sign_in.PATH, "You are signed out.")


def _login(
    guest: Anyone, onward: str, code: str = "", problem: str = "", status: int = 200
) -> Response:
    link = code and sign_in.link_url(guest.instance, code)
    with guest.instance.database.read() as connection:
        forges = sign_in_forges(connection)
    shown = {"code": code, "link": link, "onward": onward, "problem": problem, "forges": forges}
    return guest.page("login.html", status, **shown)
