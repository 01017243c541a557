"""The web app, put together."""

from functools import cache
from urllib.parse import urlencode

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from darner.records.problem import Problem
from darner.records.refusals import Unauthenticated, Unavailable
from darner.server.modules import defined_in
from darner.server.refusals import refusal_of
from darner.server.web import assets, pages
from darner.server.web.forgery import FIELD, check_form
from darner.server.web.visit import guest_of, signed_in


@cache
def create_web() -> ASGIApp:
    web = FastAPI(openapi_url=None, redirect_slashes=False, dependencies=[Depends(_own_form)])
    entries = [entry for some in defined_in(pages, "ENTRIES") for entry in some]
    web.state.entries = sorted(entries, key=lambda one: one.order)
    for kind in (Problem, RequestValidationError, ValidationError, HTTPException):
        web.add_exception_handler(kind, _refuse)
    for router in (assets.router, *defined_in(pages, "router")):
        web.include_router(router)
    return web


async def _own_form(request: Request) -> None:
    if request.method not in ("GET", "HEAD"):
        check_form(guest_of(request).jar, request.headers, (await request.form()).get(FIELD))


def _refuse(request: Request, error: Exception) -> Response:
    """A refused form goes back to its page with the reason. A refused page shows only that."""
    status, refused = refusal_of(error)
    visit = None if isinstance(error, Unavailable) else signed_in(request)
    guest = visit or guest_of(request)
    if isinstance(error, Unauthenticated) and not visit:
        wanted = request.url.path + f"?{request.url.query}" * bool(request.url.query)
        wanted = wanted if request.method == "GET" else guest.came_from
        login = "/login" + f"?{urlencode({'next': wanted})}" * (wanted not in ("", "/"))
        lost = "Your session had ended, so nothing was done." * (request.method == "POST")
        return guest.redirect(login, lost, "warn")
    remedy = refused.remedy if isinstance(error, Problem) else ""
    if request.method == "POST" and "referer" in request.headers:
        return guest.back(f"{refused.message} {remedy}", "bad")
    return guest.page("refused.html", status, code=status, message=refused.message, remedy=remedy)
