"""The intake's routes, as plain ASGI: a framework would cost more than the event does."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from darner.issues.events.ids import event_id
from darner.issues.events.recorder import Dropped, Outcome, Recorder, Sent
from darner.issues.events.senders import Key
from darner.projects.instance import Instance
from darner.records.problem import Problem
from darner.records.refusals import Forbidden, Limited, TooLarge, Unavailable
from darner.records.statuses import Channel
from darner.server.bodies import read_body
from darner.server.intake import otlp, sentry
from darner.server.intake.encodings import inflate
from darner.server.intake.keys import Keys
from darner.server.intake.precedence import Precedence
from darner.server.intake.room import Claim, Room
from darner.server.intake.spans import SpanIds
from darner.server.intake.writer import Writer
from darner.server.refusals import answer_to

# Up to this size, reading a body costs less than handing it to a thread.
_SMALL_BYTES = 2**17
_BYTES_PER_REQUEST = 2**14
_CAPPED_SECONDS = 5

_CORS = [
    (b"access-control-allow-origin", b"*"),
    (b"access-control-expose-headers", b"x-sentry-error, x-sentry-rate-limits, retry-after"),
    (b"cross-origin-resource-policy", b"cross-origin"),
]
_PREFLIGHT = [
    (b"allow", b"POST, OPTIONS"),
    (b"access-control-allow-methods", b"POST"),
    (b"access-control-allow-headers", b"*, authorization"),
    (b"access-control-max-age", b"86400"),
]
# SDKs count every event as `error`, and drop all of a category that is named here. `default`
# keeps them sending, so known issues still count.
_RATE_LIMITS = (b"x-sentry-rate-limits", b"%d:default:key" % _CAPPED_SECONDS)

_Read = TypeVar("_Read")


class _Request(NamedTuple):
    route: re.Match[str]
    headers: dict[bytes, bytes]
    query: bytes
    receive: Receive
    claim: Claim


class _Answer(NamedTuple):
    status: int
    headers: Sequence[tuple[bytes, bytes]]
    body: bytes = b""


class Intake:
    """Passes every other request on to `app`."""

    def __init__(self, app: ASGIApp, instance: Instance) -> None:
        self._app = app
        # What became of the events that reached this process, for its metrics.
        self.outcomes: Counter[str] = Counter()
        self._keys, self._room, self._span_ids = Keys(instance), Room(), SpanIds()
        self._precedence = Precedence()
        # Scrubbing a large request can take seconds, which the ordinary ones do not wait for.
        self._writer = Writer(Recorder(instance, self._precedence.pause))
        self._large_writer = Writer(Recorder(instance, self._precedence.pause))
        # One large body at a time, which bounds the memory that decoding takes.
        self._reader = ThreadPoolExecutor(1, "intake-reader")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if route := sentry.ROUTE.fullmatch(scope["path"]):
            take = self._take_sentry
        elif route := otlp.ROUTE.fullmatch(scope["path"]):
            take = self._take_otlp
        else:
            with self._precedence.given():
                return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        if scope["method"] == "POST":
            request = _Request(route, headers, scope["query_string"], receive, Claim(self._room))
            answer = await _answered(take, request)
        else:
            answer = _Answer(200 if scope["method"] == "OPTIONS" else 405, _PREFLIGHT)
        sent = [*answer.headers, (b"content-length", b"%d" % len(answer.body))]
        if b"origin" in headers:
            sent += _CORS
        await send({"type": "http.response.start", "status": answer.status, "headers": sent})
        return await send({"type": "http.response.body", "body": answer.body})

    async def _take_sentry(self, request: _Request) -> _Answer:
        kind, named = request.route["kind"], sentry.keys_in_request(request.headers, request.query)
        # A tunnel leaves the key only in the envelope. Otherwise it is checked before any reading.
        key = await self._key(named) if named or kind == "store" else None
        envelope = await self._read(
            request, sentry.MAX_BYTES, _SMALL_BYTES, lambda body: sentry.read_body(kind, body)
        )
        if key is None or envelope.dsn:
            key = await self._key(named | sentry.keys_in_dsn(envelope.dsn))
        if key.project_number != int(request.route["project"]):
            raise Forbidden("The key is another project's.", "Copy the project's DSN again.")
        sender, arrivals = key.sender(Channel.SDK), sentry.arrivals_in(envelope)
        if arrivals:
            batch = [Sent(sender, arrival, request.claim.held) for arrival in arrivals]
            if refusal := _refusal(await self._record(request, batch)):
                raise refusal
        first = arrivals[0].id if arrivals else None
        body = b'{"id":"%s"}' % event_id(first).encode() if first else b"{}"
        return _Answer(200, [(b"content-type", otlp.JSON)], body)

    async def _take_otlp(self, request: _Request) -> _Answer:
        key = await self._key(otlp.key_in_request(request.headers))
        signal, form = request.route["signal"], otlp.format_of(request.headers)
        limit = otlp.MAX_BROWSER_BYTES if key.browser else otlp.MAX_BYTES
        found = await self._read(
            request, limit, 0, lambda body: otlp.read_body(signal, form, body, self._span_ids)
        )
        size = request.claim.held // max(len(found), 1)
        batch = [Sent(key.sender(Channel.OTLP, service), one, size) for service, one in found]
        outcomes = await self._record(request, batch) if batch else []
        refusal, refused = _refusal(outcomes), sum(isinstance(one, Dropped) for one in outcomes)
        if refusal and refused == len(outcomes):
            raise refusal
        body = otlp.answer(signal, form, refused, refusal.cause if refusal else "")
        return _Answer(200, [(b"content-type", form)], body)

    async def _record(self, request: _Request, batch: list[Sent]) -> list[Outcome]:
        writer = self._large_writer if request.claim.is_large else self._writer
        try:
            outcomes = await writer.record(batch)
        except Unavailable:
            self.outcomes["unsaved"] += len(batch)
            raise
        for one in outcomes:
            self.outcomes[one.name.lower() if isinstance(one, Dropped) else "taken"] += 1
        return outcomes

    async def _key(self, named: set[str]) -> Key:
        if not named:
            raise Forbidden("The request has no key.", "Send the key of the project's DSN.")
        if len(named) > 1:
            raise Forbidden("The request names different keys.", "Send only one.")
        return await self._keys.find(*named)

    async def _read(
        self, request: _Request, limit: int, small: int, read: Callable[[bytes], _Read]
    ) -> _Read:
        request.claim.take(_BYTES_PER_REQUEST)
        body = await read_body(request.receive, limit, request.claim.take)
        await self._precedence.give_way()
        encoding = request.headers.get(b"content-encoding", b"").decode("latin-1").strip().lower()
        if len(body) < small:
            try:
                content = inflate(body, encoding, small)
            except TooLarge:
                pass
            else:
                request.claim.take(len(content))
                return read(content)

        def read_large() -> tuple[int, _Read]:
            content = inflate(body, encoding, limit)
            return len(content), read(content)

        size, result = await asyncio.get_running_loop().run_in_executor(self._reader, read_large)
        request.claim.take(size)
        return result


async def _answered(take: Callable[[_Request], Awaitable[_Answer]], request: _Request) -> _Answer:
    try:
        return await take(request)
    except Problem as problem:
        return _refusing(problem)
    except ClientDisconnect:
        return _Answer(408, [(b"connection", b"close")])
    finally:
        request.claim.release()


def _refusal(outcomes: Sequence[Outcome]) -> Problem | None:
    if Dropped.UNREADABLE in outcomes:
        return Problem("An event could not be read.", "See the server's log.")
    if Dropped.CAPPED in outcomes:
        return Limited(
            "This key has made too many new issues in the last hour.",
            "Events of known issues still count.",
            retry_after=_CAPPED_SECONDS,
        )
    return None


def _refusing(problem: Problem) -> _Answer:
    answer = answer_to(problem)
    headers = [pair for pair in answer.raw_headers if pair[0] != b"content-length"]
    headers.append((b"x-sentry-error", json.dumps(problem.cause[:300])[1:-1].encode()))
    if isinstance(problem, Limited):
        headers.append(_RATE_LIMITS)
    return _Answer(answer.status_code, headers, bytes(answer.body))
