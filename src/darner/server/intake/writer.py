"""Commits the events of many requests together, away from the event loop."""

import asyncio
import logging
import threading
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from darner.issues.events.recorder import Outcome, Recorder, Sent
from darner.records.refusals import Unavailable

_BATCH_EVENTS = 200
# After this long with no event, the last of each burst is sampled and the thread ends.
_IDLE_SECONDS = 0.5

_log = logging.getLogger(__name__)

_Result = list[Outcome] | Unavailable


class _Request(NamedTuple):
    events: Sequence[Sent]
    answer: asyncio.Future[_Result]


class Writer:
    """Requests that come during one commit share the next, so no timer adds to their wait."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._gathered: list[_Request] = []
        self._queue: deque[_Request] = deque()
        self._changed = threading.Condition(threading.Lock())
        self._running = False
        self._last_failure: str | None = None

    async def record(self, events: Sequence[Sent]) -> list[Outcome]:
        """Returns once they are on disk, or raises Unavailable."""
        loop = asyncio.get_running_loop()
        request = _Request(events, loop.create_future())
        if not self._gathered:
            # After the other requests that are ready in this turn of the loop.
            loop.call_soon(self._hand_over)
        self._gathered.append(request)
        if isinstance(result := await request.answer, Unavailable):
            raise Unavailable(result.cause, result.remedy, retry_after=result.retry_after)
        return result

    def _hand_over(self) -> None:
        gathered, self._gathered = self._gathered, []
        with self._changed:
            self._queue.extend(gathered)
            self._changed.notify()
            if not self._running:
                threading.Thread(target=self._run, name="intake", daemon=True).start()
                self._running = True

    def _run(self) -> None:
        while True:
            if batch := self._next_batch():
                _answer(batch, self._commit(batch))
                continue
            try:
                self._recorder.keep_latest()
            except Exception as error:
                self._report(error)
            with self._changed:
                if not self._queue:
                    self._running = False
                    return

    def _next_batch(self) -> list[_Request]:
        batch, size = [], 0
        with self._changed:
            self._changed.wait_for(lambda: self._queue, _IDLE_SECONDS)
            while self._queue and size < _BATCH_EVENTS:
                batch.append(self._queue.popleft())
                size += len(batch[-1].events)
        return batch

    def _commit(self, batch: Sequence[_Request]) -> list[_Result]:
        try:
            outcomes = iter(self._recorder.record([one for each in batch for one in each.events]))
        except Unavailable as error:
            return [self._report(error)] * len(batch)
        except Exception as error:
            if len(batch) == 1:
                return [self._report(error)]
            # One request is at fault, as when its project has just been deleted.
            return [result for request in batch for result in self._commit([request])]
        self._last_failure = None
        return [list(islice(outcomes, len(request.events))) for request in batch]

    def _report(self, error: Exception) -> Unavailable:
        """A failure that repeats is logged once. Senders may be strangers, and learn no detail."""
        said = error.cause if isinstance(error, Unavailable) else type(error).__name__
        if said != self._last_failure:
            _log.error("Events are being refused: %s", said)
        self._last_failure = said
        return Unavailable("The events could not be saved.", "Send them again.", retry_after=5)


def _answer(batch: Sequence[_Request], results: Sequence[_Result]) -> None:
    """Waking a loop is a system call, so each is woken once."""
    by_loop = defaultdict(list)
    for request, result in zip(batch, results, strict=True):
        by_loop[request.answer.get_loop()].append((request.answer, result))
    for loop, answers in by_loop.items():
        with suppress(RuntimeError):  # The server has stopped.
            loop.call_soon_threadsafe(_settle, answers)


def _settle(answers: list[tuple[asyncio.Future[_Result], _Result]]) -> None:
    for answer, result in answers:
        if not answer.cancelled():
            answer.set_result(result)
