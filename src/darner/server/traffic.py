"""Counts and times this process's requests, at about a microsecond each."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

BUCKET_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, float("inf"))


class Traffic:
    """Only the event loop touches the counts. `part_of` gives one of a few names for a path."""

    def __init__(self, app: ASGIApp, part_of: Callable[[str], str]) -> None:
        self._app, self._part_of = app, part_of
        # By part, status and bucket.
        self.counts: Counter[tuple[str, int, int]] = Counter()
        self.seconds: defaultdict[str, float] = defaultdict(float)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # 499 is nginx's code for a client that left before the answer.
        began, status = perf_counter(), 499

        def watch(message: Message) -> Awaitable[None]:
            nonlocal status
            status = message.get("status", status)
            return send(message)

        try:
            await self._app(scope, receive, watch)
        except Exception:
            status = 500
            raise
        finally:
            part, seconds = self._part_of(scope["path"]), perf_counter() - began
            self.counts[part, status, bisect_left(BUCKET_SECONDS, seconds)] += 1
            self.seconds[part] += seconds
