"""Closes connections whose request never ends. uvicorn itself waits for one without limit."""

import asyncio
from http import HTTPStatus

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

REQUEST_SECONDS = 30
# A large upload earns time by making headway.
_BYTES_PER_SECOND = 2**17
_LONGEST_SECONDS = 600
_MAX_HEAD_BYTES = 2**16
_CHECKS = 10


class ImpatientProtocol(HttpToolsProtocol):
    """One slow timer watches a connection, so a request pays for none."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watched, self._began, self._received = self.scope, self.loop.time(), 0
        self._check()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        """A request that only waits for news is told to end, so that it holds up no stop."""
        if self.cycle and (end := self.cycle.scope["state"].get("on_shutdown")):
            end()
        super().shutdown()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.scope is not self._watched:
            self._watched, self._began, self._received = self.scope, self.loop.time(), 0
            return
        self._received += len(data)
        if self._received > _MAX_HEAD_BYTES and self._is_in_head():
            self._refuse(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)

    def _is_in_head(self) -> bool:
        return self.cycle is None or self.cycle.scope is not self.scope

    def _check(self) -> None:
        self._timer = self.loop.call_later(REQUEST_SECONDS / _CHECKS, self._check)
        allowed = min(REQUEST_SECONDS + self._received / _BYTES_PER_SECOND, _LONGEST_SECONDS)
        if self.cycle and not (self.cycle.more_body or self.cycle.response_complete):
            # The client is the one that waits.
            self._began = self.loop.time()
        elif self.loop.time() - self._began > allowed:
            self._refuse(HTTPStatus.REQUEST_TIMEOUT)

    def _refuse(self, status: HTTPStatus) -> None:
        if self.transport.is_closing():
            return
        if self._is_in_head() or not self.cycle.response_started:
            head = f"HTTP/1.1 {status.value} {status.phrase}\r\n"
            self.transport.write(f"{head}content-length: 0\r\nconnection: close\r\n\r\n".encode())
        self.transport.close()
