"""Serves an application on a socket."""

import socket
import time
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from darner.records.problem import Problem
from darner.server.patience import ImpatientProtocol


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Problem(
            f"Cannot listen on {host}:{port}: {error.strerror}.", "Choose another with --port."
        ) from None


def address_of(listener: socket.socket) -> str:
    """The URL by which this machine reaches it."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class DrainingServer(uvicorn.Server):
    """After a signal it serves on for a while, with `stopping` in each request's state.

    That gives a load balancer time to see /readyz fail. A second signal ends the wait.
    """

    def __init__(self, config: uvicorn.Config, drain_seconds: float) -> None:
        super().__init__(config)
        self._drain_seconds = drain_seconds
        self._exit_at: float | None = None

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self._exit_at is None and self._drain_seconds and self.started:
            self._exit_at = time.monotonic() + self._drain_seconds
            self.lifespan.state["stopping"] = True
        else:
            super().handle_exit(sig, frame)

    async def on_tick(self, counter: int) -> bool:
        is_drained = self._exit_at is not None and time.monotonic() >= self._exit_at
        return await super().on_tick(counter) or is_drained


def http_server(app: ASGIApp, drain_seconds: float = 0) -> uvicorn.Server:
    """Requests are not logged, since an address can hold a key."""
    return DrainingServer(
        uvicorn.Config(
            app,
            loop="uvloop",
            http=ImpatientProtocol,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        ),
        drain_seconds,
    )
