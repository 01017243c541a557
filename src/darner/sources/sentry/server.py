"""Calls the API of one Sentry or GlitchTip."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from darner.records.problem import Problem
from darner.sources.json_api import Failure, JsonApi

# GlitchTip wraps this header in `{'…'}`, which a standard parser misreads.
_NEXT = re.compile(r'rel="next"; results="true"; cursor="([!#-~]{1,500})"')
_REMEDIES = {
    401: "Check SENTRY_AUTH_TOKEN.",
    403: "Use a token of this organization that has the {scope} scope.",
    404: "Check the address, and that the token's owner can see the project.",
    429: "Wait a minute and try again.",
}


@dataclass(frozen=True)
class Answer:
    """`cursor` leads to the next page."""

    content: Any
    cursor: str | None


class Server(JsonApi):
    def get(self, path: str, *, scope: str = "event:read", **query: Any) -> Answer:
        given = {name: value for name, value in query.items() if value is not None}
        return self._ask("GET", path, scope, params=given)

    def find(self, path: str, **query: Any) -> Any:
        """None where the server has no such thing."""
        try:
            return self.get(path, **query).content
        except Failure as failure:
            if failure.status != 404:
                raise
        return None

    def send(self, method: str, path: str, body: Mapping[str, Any]) -> Any:
        return self._ask(method, path, "event:write", json=body).content

    def _ask(self, method: str, path: str, scope: str, **request: Any) -> Answer:
        remedies = {status: said.format(scope=scope) for status, said in _REMEDIES.items()}
        content, headers = self._call(method, path, remedies, **request)
        following = _NEXT.search(headers.get("link", ""))
        return Answer(content, following[1] if following else None)


@contextmanager
def open_server(url: str, token: str, now: Callable[[], float] = time.time) -> Iterator[Server]:
    if not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise Problem(
            "SENTRY_AUTH_TOKEN does not hold a token.", "Set it to one with the event:read scope."
        )
    with Server.at(url, now) as server:
        server.use_token(token)
        yield server
