"""The server, put together: intake, then the API and MCP behind a token, then the web app.

Each module of `api/` may define `router` (under /v1, behind a token), `open_router` (no token;
each path in full, with no parameter) and `BODY_LIMITS` (bytes, by path).
"""

import hmac
from collections import ChainMap
from functools import cache
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from sqlalchemy import select
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from darner.projects.instance import Instance
from darner.projects.people.tokens import digest
from darner.records.problem import Problem
from darner.records.refusals import Unauthenticated, Unavailable
from darner.runners.protocol import PATHS as RUNNER_PATHS
from darner.server import api as routes
from darner.server.api.context import TheInstance
from darner.server.deferred import Deferred
from darner.server.door import Door
from darner.server.intake import otlp, sentry
from darner.server.intake.routes import Intake
from darner.server.modules import defined_in
from darner.server.refusals import Refused, answer_to
from darner.server.traffic import Traffic
from darner.store.schema import is_current

# By a path's first word. No word of a request's own becomes a label.
_PARTS = {
    **dict.fromkeys(("v1", "api", "openapi.json"), "api"),
    **dict.fromkeys(("healthz", "readyz", "metrics"), "probes"),
    **{name: name for name in ("mcp", "webhooks")},
}


def create_app(instance: Instance) -> ASGIApp:
    api, open_paths = create_api()
    limits = ChainMap(*defined_in(routes, "BODY_LIMITS"))
    guarded_api = Door(api, instance, open_paths.__contains__, limits)
    mcp = Door(Deferred("darner.server.mcp.app:create_mcp"), instance)
    # Pages check their own cookie.
    web = Door(Deferred("darner.server.web.app:create_web"), instance, lambda _: True)

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        is_api = path.startswith(("/v1/", "/api/")) or path in open_paths
        await (guarded_api if is_api else others.get(path, web))(scope, receive, send)

    async def scrape(scope: Scope, receive: Receive, send: Send) -> None:
        if _is_scraper(instance, Request(scope)):
            from darner.server.metrics import metrics_of

            answer = await metrics_of(instance, traffic, intake.outcomes)
        else:
            remedy = "Set DARNER_METRICS_TOKEN on the server, and send it as a bearer token."
            answer = answer_to(Unauthenticated("Metrics have a token of their own.", remedy))
        await answer(scope, receive, send)

    others: dict[str, ASGIApp] = {"/mcp": mcp, "/metrics": scrape}
    intake = Intake(dispatch, instance)
    traffic = Traffic(intake, _part_of)
    return traffic


def _part_of(path: str) -> str:
    if sentry.ROUTE.fullmatch(path) or otlp.ROUTE.fullmatch(path):
        return "intake"
    # A runner's request for work waits on purpose.
    if path.startswith(RUNNER_PATHS):
        return "runners"
    return _PARTS.get(path[1:].partition("/")[0], "web")


def _is_scraper(instance: Instance, request: Request) -> bool:
    """The token is not in the database, so that it works in an outage."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if not (token := instance.configuration.metrics_token) or scheme.lower() != "bearer":
        return False
    return hmac.compare_digest(digest(given.strip()), digest(token.get_secret_value().strip()))


@cache
def create_api() -> tuple[FastAPI, frozenset[str]]:
    api = FastAPI(
        title="darner",
        version=version("darner"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses={"4XX": {"model": Refused}, 503: {"model": Refused}},
        generate_unique_id_function=lambda route: route.name,
    )
    for kind in (Problem, RequestValidationError, HTTPException):
        api.add_exception_handler(kind, _refuse)
    api.get("/healthz")(health)
    api.get("/readyz")(readiness)
    # The door has checked the token; this puts the scheme in the OpenAPI document.
    bearer = Depends(HTTPBearer(auto_error=False))
    for router in defined_in(routes, "router"):
        api.include_router(router, prefix="/v1", dependencies=[bearer])
    open_paths = {"/healthz", "/readyz", "/openapi.json"}
    for router in defined_in(routes, "open_router"):
        api.include_router(router)
        open_paths |= {getattr(route, "path", "") for route in router.routes}
    return api, frozenset(open_paths)


def health(instance: TheInstance) -> dict[str, str]:
    """Answers 200 while the database can be read."""
    with instance.database.read() as connection:
        connection.execute(select(1))
    return {"status": "ok"}


def readiness(instance: TheInstance, request: Request) -> dict[str, str]:
    """Answers 200 while this server should be sent requests."""
    if getattr(request.state, "stopping", False):
        raise Unavailable("This server is stopping.", "Use another.")
    with instance.database.read() as connection:
        if not is_current(connection):
            raise Unavailable("Another version has migrated the database.", "Upgrade this server.")
    return {"status": "ready"}


async def _refuse(_request: Request, error: Exception) -> Response:
    return answer_to(error)
