"""The server, put together: intake, then the API and MCP behind a token, then the web app.

Each module of `api/` may define `router` (under /v1, behind a token), `open_router` (no token;
each path in full, with no parameter) and `BODY_LIMITS` (bytes, by path).
"""

from collections import ChainMap
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from sqlalchemy import select
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from darner.projects.instance import Instance
from darner.records.problem import Problem
from darner.server import api as routes
from darner.server.api.context import TheInstance
from darner.server.deferred import Deferred
from darner.server.door import Door
from darner.server.intake.routes import Intake
from darner.server.modules import defined_in
from darner.server.refusals import Refused, answer_to


def create_app(instance: Instance) -> ASGIApp:
    api, open_paths = create_api(instance)
    limits = ChainMap(*defined_in(routes, "BODY_LIMITS"))
    guarded_api = Door(api, instance, open_paths.__contains__, limits)
    mcp = Door(Deferred("darner.server.mcp.app:create_mcp", instance), instance)
    # Pages check their own cookie.
    web = Door(Deferred("darner.server.web.app:create_web", instance), instance, lambda _: True)

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        is_api = path.startswith(("/v1/", "/api/")) or path in open_paths
        await (guarded_api if is_api else mcp if path == "/mcp" else web)(scope, receive, send)

    return Intake(dispatch, instance)


def create_api(instance: Instance) -> tuple[FastAPI, frozenset[str]]:
    api = FastAPI(
        title="darner",
        version=version("darner"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses={"4XX": {"model": Refused}, 503: {"model": Refused}},
        generate_unique_id_function=lambda route: route.name,
    )
    api.state.instance = instance
    for kind in (Problem, RequestValidationError, HTTPException):
        api.add_exception_handler(kind, _refuse)
    api.get("/healthz")(health)
    # The door has checked the token; this puts the scheme in the OpenAPI document.
    bearer = Depends(HTTPBearer(auto_error=False))
    for router in defined_in(routes, "router"):
        api.include_router(router, prefix="/v1", dependencies=[bearer])
    open_paths = {"/healthz", "/openapi.json"}
    for router in defined_in(routes, "open_router"):
        api.include_router(router)
        open_paths |= {getattr(route, "path", "") for route in router.routes}
    return api, frozenset(open_paths)


def health(instance: TheInstance) -> dict[str, str]:
    """Answers 200 while the database can be read."""
    with instance.database.read() as connection:
        connection.execute(select(1))
    return {"status": "ok"}


async def _refuse(_request: Request, error: Exception) -> Response:
    return answer_to(error)
