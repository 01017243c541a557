"""Calls a server's JSON API. No redirect or link is followed, so a token reaches no other host."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, Self

import httpx

from darner.errors.flaw import Unreadable
from darner.errors.formats.values import as_number, as_time, decode_json
from darner.records.problem import Problem
from darner.records.times import MINUTE

MAX_ANSWER_MB = 20
TIMEOUT_SECONDS = 30


class Failure(Problem):
    """`status` is 0 when no answer came. `retry_after` is the wait that the server asked for."""

    def __init__(self, cause: str, remedy: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(cause, remedy)
        self.status, self.retry_after = status, retry_after


class JsonApi:
    """Paths are those under /api/."""

    def __init__(self, url: str, http: httpx.Client, now: Callable[[], float]) -> None:
        self.url, self._http, self._now = url, http, now

    @classmethod
    @contextmanager
    def at(cls, url: str, now: Callable[[], float]) -> Iterator[Self]:
        with httpx.Client(
            timeout=httpx.Timeout(TIMEOUT_SECONDS, connect=10),
            follow_redirects=False,
            # Loading certificates takes longer than a call.
            verify=not url.startswith("http://"),
        ) as http:
            yield cls(url, http, now)

    def use_token(self, token: str) -> None:
        self._http.headers["Authorization"] = f"Bearer {token}"

    def unreadable(self, why: object) -> Failure:
        cause = f"Cannot read the answer from {self.url}: {why}."
        return Failure(cause, "Check the address, and any proxy before the server.", 200)

    def _call(
        self, method: str, path: str, remedies: Mapping[int, str], **request: Any
    ) -> tuple[Any, Mapping[str, str]]:
        """The answer's content and headers. `remedies` are by the status of a refusal."""
        try:
            with self._http.stream(method, f"{self.url}/api/{path}", **request) as response:
                if not response.is_success:
                    raise self._refusal(response, f"{method} /api/{path}", remedies)
                body = self._body(response)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise Failure(
                f"Cannot reach {self.url}: {str(error) or type(error).__name__}.",
                "Check the address and the network.",
            ) from None
        try:
            return decode_json(body), response.headers
        except Unreadable as error:
            raise self.unreadable(error) from None

    def _body(self, response: httpx.Response) -> bytes:
        body, deadline = bytearray(), time.monotonic() + TIMEOUT_SECONDS
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_ANSWER_MB * 2**20:
                raise self.unreadable(f"it is over {MAX_ANSWER_MB} MB")
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("the answer does not end")
        return bytes(body)

    def _refusal(
        self, response: httpx.Response, asked: str, remedies: Mapping[int, str]
    ) -> Failure:
        status = response.status_code
        other = "Use the address that it redirects to." if status < 400 else "Try again later."
        return Failure(
            f"{self.url} answered {status} to {asked}.",
            remedies.get(status, other),
            status,
            wait_asked(status, response.headers, self._now()),
        )


def wait_asked(status: int, headers: Mapping[str, str], now: float) -> float:
    """In seconds. Sentry's own limiter may name only the time at which its window ends."""
    given = headers.get("retry-after", "")
    if (seconds := as_number(given)) is not None:
        return max(seconds, 1)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(given).timestamp() - now, 1)
    if status != 429:
        return 0
    reset = as_time(headers.get("x-sentry-rate-limit-reset"))
    return max(reset - now, 1) if reset else MINUTE
