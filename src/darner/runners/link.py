"""A runner's connection to its server."""

import asyncio
import logging
import random
from typing import TypeVar

import httpx
from msgspec import DecodeError, Struct, msgpack

from darner.records.hosts import is_loopback
from darner.records.problem import Problem
from darner.runners.protocol import NEWS_SECONDS, PATHS, Hello, News, Standing, Welcome

T = TypeVar("T")

_LONGEST_PAUSE_SECONDS = 5

_log = logging.getLogger(__name__)


class TurnedAway(Problem):
    """Asking again would get the same answer."""

    def __init__(self, cause: str, remedy: str, status: int) -> None:
        super().__init__(cause, remedy)
        self.status = status
        self.exit_code = 5 if status in (401, 403) else 1


def checked_url(url: str, *, allow_http: bool) -> httpx.URL:
    remedy = "Write it like https://darner.example.com."
    try:
        parsed = httpx.URL(url.strip().rstrip("/"))
        is_web = parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        is_web = False
    if not is_web or parsed.userinfo or parsed.query or parsed.fragment:
        raise Problem("The server's address is not a plain http or https URL.", remedy)
    if parsed.scheme == "http" and not (allow_http or is_loopback(parsed.host)):
        raise Problem(
            "Over plain http, the network could read the token and the code, and forge a proof.",
            "Use https, or add --allow-http on a network that you trust.",
        )
    return parsed


class Link:
    """Each request is repeated until a server takes it or turns it away."""

    def __init__(self, url: httpx.URL, token: str) -> None:
        self._url, self._is_down = url, False
        self._passing = {408, 429}
        self._http = httpx.AsyncClient(
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(2 * NEWS_SECONDS, connect=10),
            limits=httpx.Limits(max_connections=None),
            verify=url.scheme == "https",
            # A proxy must not see loopback.
            trust_env=not is_loopback(url.host),
        )

    async def join(self, hello: Hello) -> Welcome:
        welcome = await self._ask("join", hello, Welcome)
        # The address is right, and some proxies answer this while no server is up.
        self._passing.add(404)
        return welcome

    async def news(self, standing: Standing) -> News:
        return await self._ask("news", standing, News)

    async def answer(self, call_id: str, reply: bytes) -> None:
        await self._post(f"answer?call_id={call_id}", reply)

    async def leave(self, standing: Standing) -> None:
        await self._post("leave", msgpack.encode(standing))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _ask(self, path: str, question: Struct, kind: type[T]) -> T:
        answer = await self._post(path, msgpack.encode(question))
        try:
            return msgpack.decode(answer.content, type=kind)
        except DecodeError:
            raise self._refusal(answer) from None

    async def _post(self, path: str, body: bytes) -> httpx.Response:
        pause = 0.1
        while True:
            try:
                answer = await self._http.post(f"{self._url}{PATHS}{path}", content=body)
            except httpx.HTTPError as error:
                self._note(str(error).rstrip(".") or type(error).__name__)
            else:
                if answer.is_success:
                    self._note(None)
                    return answer
                if not (answer.is_server_error or answer.status_code in self._passing):
                    raise self._refusal(answer)
                self._note(f"it answered {answer.status_code}")
            await asyncio.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _note(self, trouble: str | None) -> None:
        if trouble and not self._is_down:
            _log.warning("Cannot reach %s: %s. Trying again.", self._url, trouble)
        elif self._is_down and not trouble:
            _log.info("Reached %s again.", self._url)
        self._is_down = bool(trouble)

    def _refusal(self, answer: httpx.Response) -> TurnedAway:
        try:
            said = answer.json()
            return TurnedAway(str(said["message"]), str(said["remedy"]), answer.status_code)
        except (ValueError, KeyError, TypeError):
            cause = f"{self._url} answered {answer.status_code}, and not as darner does."
            remedy = "Check the address, and any proxy in front of the server."
            return TurnedAway(cause, remedy, answer.status_code)
