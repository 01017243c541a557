"""A runner's life: it joins, works off the calls that come, and leaves."""

import asyncio
import logging
import time
import uuid
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from darner.records.concurrency import abandon
from darner.records.log_subject import logged_run
from darner.records.times import HOUR
from darner.runners import messages
from darner.runners.link import Link, TurnedAway
from darner.runners.machine import Machine
from darner.runners.protocol import PROTOCOL, Call, Hello, Standing
from darner.sandbox.finishing import in_thread
from darner.sandbox.interface import SandboxError

_DELIVER_SECONDS = 60
_LEAVE_SECONDS = 3
_DECLINED = messages.NotDone("declined")

_log = logging.getLogger(__name__)


class Host:
    def __init__(self, link: Link, machine: Machine, slots: int) -> None:
        self._link, self._machine, self._slot_count = link, machine, slots
        self._process_id = str(uuid.uuid4())
        self._slots = asyncio.Semaphore(slots)
        self._stopping = asyncio.Event()
        # Each call from its arrival until it is answered, and the work that makes its answer.
        self._held: dict[str, asyncio.Task[None]] = {}
        self._work: dict[str, asyncio.Task[bytes]] = {}
        self._queued: set[str] = set()
        self._ending: set[str] = set()

    async def join(self) -> str:
        """The runner's name."""
        about = version("darner"), self._machine.sandbox.name, self._slot_count
        hello = Hello(PROTOCOL, self._process_id, *about, self._machine.runs_images)
        return (await self._link.join(hello)).name

    def stop(self) -> None:
        """Finish the jobs that have begun, and give the others back."""
        self._stopping.set()
        for call_id in self._queued:
            self._work[call_id].cancel()

    async def serve(self) -> None:
        """Until it is stopped or turned away. However it ends, no job's process is left."""
        tidying = asyncio.create_task(self._tidy())
        try:
            await self._follow_news_until(asyncio.create_task(self._stopping.wait()))
            await self._follow_news_until(asyncio.create_task(self._all_answered()))
        finally:
            await abandon(tidying, *self._held.values())
            with suppress(TurnedAway, TimeoutError):
                await asyncio.wait_for(self._link.leave(self._standing()), _LEAVE_SECONDS)

    async def _follow_news_until(self, end: "asyncio.Task[Any]") -> None:
        following = asyncio.create_task(self._follow_news())
        try:
            await asyncio.wait([following, end], return_when=asyncio.FIRST_COMPLETED)
            if following.done():
                following.result()
        finally:
            await abandon(following, end)

    async def _follow_news(self) -> None:
        while True:
            news = await self._link.news(self._standing())
            for call_id in news.drop & self._held.keys():
                self._ending.add(call_id)
                self._work[call_id].cancel()
            if (call := news.call) and call.id not in self._held:
                self._work[call.id] = asyncio.create_task(self._reply_to(call))
                self._held[call.id] = asyncio.create_task(self._answer(call.id))

    async def _all_answered(self) -> None:
        """A server that stays away does not keep the runner from stopping."""
        if self._work:
            await asyncio.wait(self._work.values())
        with suppress(TimeoutError):
            async with asyncio.timeout(_DELIVER_SECONDS):
                while self._held:
                    await asyncio.wait(self._held.values())

    async def _tidy(self) -> None:
        while True:
            await in_thread(self._machine.tidy)
            await asyncio.sleep(HOUR)

    def _standing(self) -> Standing:
        held, ending = frozenset(self._held), frozenset(self._ending)
        return Standing(self._process_id, held, ending, self._stopping.is_set())

    async def _answer(self, call_id: str) -> None:
        work = self._work[call_id]
        try:
            await asyncio.wait([work])
            await self._send(
                call_id, messages.pack(_DECLINED) if work.cancelled() else work.result()
            )
        finally:
            await abandon(work)
            del self._held[call_id], self._work[call_id]
            self._ending.discard(call_id)

    async def _send(self, call_id: str, reply: bytes) -> None:
        try:
            await self._link.answer(call_id, reply)
        except TurnedAway as refusal:
            # As when a proxy bounds bodies. Unanswered, the call would come again for ever.
            failure = SandboxError(f"The runner could not deliver its answer. {refusal}")
            with suppress(TurnedAway):
                await self._link.answer(call_id, messages.pack(messages.Failed.of(failure)))

    async def _reply_to(self, call: Call) -> bytes:
        try:
            request = await in_thread(messages.read_request, call.request)
            # Each call is a task of its own, so no other's lines get this.
            logged_run.set(request.run_id)
            return await in_thread(messages.pack, await self._perform(call.id, request))
        except SandboxError as error:
            return messages.pack(messages.Failed.of(error))
        except Exception as fault:
            _log.exception("Call %s hit a fault", call.id)
            failure = SandboxError(f"The runner hit a fault ({type(fault).__name__}).")
            return messages.pack(messages.Failed.of(failure))

    async def _perform(self, call_id: str, request: messages.Request) -> messages.Reply:
        if self._stopping.is_set():
            return _DECLINED
        if isinstance(request, messages.Offer | messages.Keep):
            return await self._machine.perform(request)
        self._queued.add(call_id)
        try:
            await self._slots.acquire()
        finally:
            self._queued.remove(call_id)
        try:
            began = time.monotonic()
            reply = await self._machine.perform(request)
        finally:
            self._slots.release()
        if not isinstance(reply, messages.NotDone):
            kind = "A job" if isinstance(request, messages.Run) else "Set-up"
            seconds = time.monotonic() - began
            _log.info("%s of project %s took %.1f s", kind, request.environment.scope, seconds)
        return reply
