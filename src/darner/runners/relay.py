"""The server's part: it notes which runners are there, hands out their calls and takes answers."""

import asyncio
import time
from typing import Any

from sqlalchemy import Connection, Row, Update, delete, select, update

from darner.projects.instance import Instance
from darner.projects.runners import unknown_runner
from darner.records.refusals import Conflict, Forbidden
from darner.runners.protocol import NEWS_SECONDS, PROTOCOL, Call, Hello, News, Standing, Welcome
from darner.store.bells import listening, ringing
from darner.store.tables.runners import runner_calls, runners

ALIVE_SECONDS = 45
"""A runner that says nothing for this long is taken for dead."""

_RECONNECT_SECONDS = 3
_RENEW_SECONDS = 15
_LOOK_SECONDS = 2.5

_calls = runner_calls.c


def join(instance: Instance, runner_id: str, hello: Hello) -> Welcome:
    """An earlier process with the same token is turned away from now on."""
    if hello.protocol != PROTOCOL:
        raise Conflict(
            f"The runner's darner, {hello.version}, cannot work with the server's.",
            "Install the server's version on the runner.",
        )
    told = ("process_id", "version", "sandbox", "slots", "runs_images")
    values = {name: getattr(hello, name) for name in told} | _alive(instance, stopping=False)
    with ringing(instance.database, runner_id) as connection:
        joining = update(runners).filter_by(id=runner_id).values(values)
        if (name := connection.scalar(joining.returning(runners.c.name))) is None:
            raise unknown_runner()
    return Welcome(name)


async def await_news(instance: Instance, runner_id: str, standing: Standing) -> News:
    deadline = time.monotonic() + NEWS_SECONDS
    with listening(instance.database, runner_id) as bell:
        while True:
            news = await asyncio.to_thread(news_for, instance, runner_id, standing)
            if news != News() or (left := deadline - time.monotonic()) <= 0:
                return news
            await bell.wait(min(left, _LOOK_SECONDS))


def news_for(instance: Instance, runner_id: str, standing: Standing) -> News:
    """A call is sent until the runner says that it holds it, so none is lost on the way."""
    now = instance.now()
    facts = select(_calls.id, _calls.request.is_(None)).order_by(_calls.created_at)
    waiting = facts.where(_calls.runner_id == runner_id, _calls.reply.is_(None))
    with instance.database.read() as connection:
        runner = _joined(connection, runner_id, standing.process_id)
        calls = connection.execute(waiting.where(_calls.wanted_until > now)).all()
        wanted = [call_id for call_id, is_cancelled in calls if not is_cancelled]
        new = next((call_id for call_id in wanted if call_id not in standing.held), None)
        request = new and connection.scalar(select(_calls.request).filter_by(id=new))
    is_due = runner.alive_until < now + ALIVE_SECONDS - _RENEW_SECONDS
    if is_due or standing.stopping > runner.stopping:
        with instance.database.write() as connection:
            alive = _alive(instance, stopping=runners.c.stopping | standing.stopping)
            connection.execute(_own(runner_id, standing.process_id).values(alive))
    for call_id, is_cancelled in calls:
        if is_cancelled and call_id not in standing.held:
            with ringing(instance.database, call_id) as connection:
                connection.execute(delete(runner_calls).filter_by(id=call_id))
    drop = standing.held - standing.ending - set(wanted)
    return News(Call(new, request) if new and request else None, drop)


def take_answer(instance: Instance, runner_id: str, call_id: str, reply: bytes) -> None:
    """One that is late, repeated or for another runner's call changes nothing."""
    own = update(runner_calls).filter_by(id=call_id, runner_id=runner_id, reply=None)
    with ringing(instance.database, call_id) as connection:
        connection.execute(own.values(request=None, reply=reply))


def leave(instance: Instance, runner_id: str, process_id: str) -> None:
    with instance.database.write() as connection:
        # With no process, a request of its that is still open cannot bring it back.
        gone = {"process_id": None, "alive_until": 0, "seen_at": instance.now()}
        connection.execute(_own(runner_id, process_id).values(gone))


def note_hang_up(instance: Instance, runner_id: str, process_id: str) -> None:
    """A killed runner's connection closes, which tells sooner than its silence would."""
    soon = instance.now() + _RECONNECT_SECONDS
    with ringing(instance.database, runner_id) as connection:
        later = _own(runner_id, process_id).where(runners.c.alive_until > soon)
        connection.execute(later.values(alive_until=soon))


def _joined(connection: Connection, runner_id: str, process_id: str) -> Row[Any]:
    if (runner := connection.execute(select(runners).filter_by(id=runner_id)).first()) is None:
        raise unknown_runner()
    if runner.process_id != process_id:
        raise Forbidden(
            "Another process has joined with this runner's token.",
            "Give each one a token of its own, from `darner runners add`.",
        )
    return runner


def _own(runner_id: str, process_id: str) -> Update:
    return update(runners).filter_by(id=runner_id, process_id=process_id)


def _alive(instance: Instance, **more: Any) -> dict[str, Any]:
    now = instance.now()
    return {"seen_at": now, "alive_until": now + ALIVE_SECONDS, **more}
