"""Lets a request through to the API only with a credential, before anything in it is read."""

from collections.abc import Callable, Mapping

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from darner.projects.instance import Instance
from darner.projects.people.tokens import identify
from darner.projects.runners import identify_runner
from darner.records.problem import Problem
from darner.records.refusals import Unauthenticated
from darner.runners import protocol
from darner.server.bodies import read_body
from darner.server.refusals import answer_to

MAX_BODY = 128 * 1024


class Door:
    """A path that `is_open` needs no token: it is public, or checks a credential of its own.

    `body_limits` are for the paths that take more than MAX_BODY. The application behind the door
    finds the instance and the caller in the request's state.
    """

    def __init__(
        self,
        app: ASGIApp,
        instance: Instance,
        is_open: Callable[[str], bool] = lambda _: False,
        body_limits: Mapping[str, int] | None = None,
    ) -> None:
        self._app, self._instance = app, instance
        self._is_open, self._body_limits = is_open, body_limits or {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope.setdefault("state", {})["instance"] = self._instance
        try:
            if not self._is_open(scope["path"]):
                known = await run_in_threadpool(self._identify, scope["path"], Headers(scope=scope))
                scope["state"].update(known)
            unread = [await read_body(receive, self._body_limits.get(scope["path"], MAX_BODY))]
        except Problem as problem:
            return await answer_to(problem)(scope, receive, send)
        except ClientDisconnect:
            return None

        async def replay() -> Message:
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        return await self._app(scope, replay, send)

    def _identify(self, path: str, headers: Headers) -> dict[str, object]:
        """A runner's token opens the runners' paths alone, and no other token opens those."""
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise Unauthenticated(
                "The request has no credential.", "Send `Authorization: Bearer TOKEN`."
            )
        with self._instance.database.read() as connection:
            if path.startswith(protocol.PATHS):
                return {"runner_id": identify_runner(connection, token.strip())}
            return {"caller": identify(connection, token.strip(), self._instance.now())}
