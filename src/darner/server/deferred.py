"""An application that is built on its first request, so an unused one costs no memory."""

import asyncio
import pkgutil

from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send


class Deferred:
    """`factory` names the function that builds it, as `MODULE:FUNCTION`."""

    def __init__(self, factory: str) -> None:
        self._factory = factory
        self._app: ASGIApp | None = None
        self._building = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._app is None:
            async with self._building:
                self._app = self._app or await run_in_threadpool(self._build)
        await self._app(scope, receive, send)

    def _build(self) -> ASGIApp:
        app: ASGIApp = pkgutil.resolve_name(self._factory)()
        return app
