"""A worker's place among the others: its heartbeat, who leads, and who has died."""

import logging
import socket
import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, select, true

from darner.projects.instance import Instance
from darner.store.columns import new_id
from darner.store.database import upsert
from darner.store.tables.workers import workers

WorkerRow = Row[*tuple[Any, ...]]

_BEATS_IN_A_TIMEOUT = 10

_log = logging.getLogger(__name__)


class Silence(NamedTuple):
    """For how long a worker's count of beats has stood still."""

    beats: int
    seconds: float


def silences(
    before: Mapping[str, Silence], beats: Iterable[tuple[str, int]], passed: float
) -> dict[str, Silence]:
    """No two clocks are compared, and time counts only in turns that could read the database.

    So neither a wrong clock nor an outage makes a living worker look dead.
    """
    return {
        one: Silence(count, before[one].seconds + passed)
        if one in before and before[one].beats == count
        else Silence(count, 0)
        for one, count in beats
    }


def all_workers(connection: Connection) -> list[WorkerRow]:
    """The one that leads is first."""
    return list(connection.execute(select(workers).order_by("joined_at", "id")))


class Member:
    def __init__(self, instance: Instance) -> None:
        configuration = instance.configuration
        self.id = new_id()
        self._place = f"{socket.gethostname()}:{configuration.home.resolve()}"
        self._timeout = configuration.worker_timeout_seconds
        self.beat_seconds = self._timeout / _BEATS_IN_A_TIMEOUT
        self._silences: dict[str, Silence] = {}
        self._leads_until = 0.0

    @property
    def leads(self) -> bool:
        """A leader that can't renew its beat steps down well before another takes over."""
        return time.monotonic() < self._leads_until

    def join(self, instance: Instance) -> None:
        """Whoever had this folder before is dead, and its runs need not wait for a timeout."""
        with instance.database.write() as connection:
            gone = true() if instance.database.is_sqlite else workers.c.place == self._place
            connection.execute(delete(workers).where(gone))
        self.beat(instance)

    def beat(self, instance: Instance) -> None:
        """A worker that was wrongly taken for dead joins again here, as the newest."""
        began, now = time.monotonic(), instance.now()
        own = {"id": self.id, "place": self._place, "timeout_seconds": self._timeout, "beats": 0}
        at_once = instance.configuration.projects_at_once
        with instance.database.write() as connection:
            row = upsert(connection, workers).values(
                at_once=at_once, joined_at=now, seen_at=now, **own
            )
            renewed = {"beats": workers.c.beats + 1, "seen_at": now}
            connection.execute(row.on_conflict_do_update(index_elements=["id"], set_=renewed))
            found = all_workers(connection)
        self._leads_until = began + self._timeout / 2 if found[0].id == self.id else 0
        beats = [(one.id, one.beats) for one in found if one.id != self.id]
        self._silences = silences(self._silences, beats, self.beat_seconds)
        for one in found:
            if one.id != self.id and self._silences[one.id].seconds >= one.timeout_seconds:
                _bury(instance, one)

    def leave(self, instance: Instance) -> None:
        with instance.database.write() as connection:
            connection.execute(delete(workers).filter_by(id=self.id))


def _bury(instance: Instance, worker: WorkerRow) -> None:
    with instance.database.write() as connection:
        still_silent = delete(workers).filter_by(id=worker.id, beats=worker.beats)
        if connection.execute(still_silent).rowcount:
            _log.warning("the worker at %s has gone silent; its runs go on elsewhere", worker.place)
