"""A worker's call to one runner: a row that holds the request, and then the reply."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row, delete, select, update
from sqlalchemy.exc import IntegrityError

from darner.projects.instance import Instance
from darner.records.refusals import Unavailable
from darner.sandbox.finishing import in_thread, to_the_end
from darner.store.bells import Bell, listening, ringing
from darner.store.columns import new_id
from darner.store.database import upsert
from darner.store.tables.runners import runner_calls, runners

WANTED_SECONDS = 30
"""A worker that says nothing for this long is taken for dead, and its jobs are stopped."""

_LOOK_SECONDS = 1
_CANCEL_SECONDS = 10
# After an outage of the database, a runner has this long to say that it is still there.
_GRACE_SECONDS = 15


class RunnerGone(Exception):
    """No answer will come, and one that does is ignored."""


async def call(instance: Instance, runner_id: str, request: bytes) -> bytes:
    """Waits out an outage of the database."""
    pending = _Pending(instance, runner_id)
    with listening(instance.database, pending.id) as bell:
        try:
            return await pending.exchange(request, bell)
        except asyncio.CancelledError:
            await to_the_end(pending.cancel(bell))
            raise
        finally:
            with suppress(Unavailable):
                await in_thread(pending.forget)


def forget_calls(instance: Instance) -> None:
    """Periodic: deletes the calls of workers that have died."""
    lapsed = runner_calls.c.wanted_until <= instance.now() - WANTED_SECONDS
    with instance.database.read() as connection:
        if not connection.scalar(select(runner_calls.c.id).where(lapsed).limit(1)):
            return
    with instance.database.write() as connection:
        connection.execute(delete(runner_calls).where(lapsed))


@dataclass(frozen=True)
class _Pending:
    instance: Instance
    runner_id: str
    id: str = field(default_factory=new_id)

    async def exchange(self, request: bytes, bell: Bell) -> bytes:
        is_posted, patient_until = False, 0.0
        while True:
            try:
                if not is_posted:
                    await in_thread(self._post, request)
                    is_posted = True
                await bell.wait(_LOOK_SECONDS)
                found = await in_thread(self._look)
            except Unavailable:
                patient_until = time.monotonic() + _GRACE_SECONDS
                await asyncio.sleep(_LOOK_SECONDS)
                continue
            if found and found.reply is not None:
                return bytes(found.reply)
            if not found or not (found.is_alive or time.monotonic() < patient_until):
                raise RunnerGone

    async def cancel(self, bell: Bell) -> None:
        """Returns once the runner has ended the job's processes, unless it does not say."""
        with suppress(Unavailable, TimeoutError):
            await in_thread(self._withdraw)
            async with asyncio.timeout(_CANCEL_SECONDS):
                while (found := await in_thread(self._look)) and found.is_alive:
                    if found.reply is not None:
                        return
                    await bell.wait(_LOOK_SECONDS)

    def forget(self) -> None:
        with self.instance.database.write() as connection:
            connection.execute(delete(runner_calls).filter_by(id=self.id))

    def _post(self, request: bytes) -> None:
        now = self.instance.now()
        row = {"id": self.id, "runner_id": self.runner_id, "request": request, "created_at": now}
        try:
            with ringing(self.instance.database, self.runner_id) as connection:
                posting = upsert(connection, runner_calls).on_conflict_do_nothing()
                connection.execute(posting, {**row, "wanted_until": now + WANTED_SECONDS})
        except IntegrityError:
            raise RunnerGone from None

    def _withdraw(self) -> None:
        with ringing(self.instance.database, self.runner_id) as connection:
            connection.execute(update(runner_calls).filter_by(id=self.id).values(request=None))

    def _look(self) -> Row[Any, Any, bool] | None:
        """It also says that the call is still wanted, when that is due."""
        now = self.instance.now()
        is_alive = (runners.c.alive_until > now).label("is_alive")
        facts = select(runner_calls.c.reply, runner_calls.c.wanted_until, is_alive).join(runners)
        with self.instance.database.read() as connection:
            found = connection.execute(facts.where(runner_calls.c.id == self.id)).first()
        if found and found.wanted_until < now + WANTED_SECONDS * 2 / 3:
            with self.instance.database.write() as connection:
                own = update(runner_calls).filter_by(id=self.id)
                connection.execute(own.values(wanted_until=now + WANTED_SECONDS))
        return found
