"""Wakes whoever waits for a change in the database, so that nobody has to ask it often.

A ring reaches this process, and on PostgreSQL the others too. One can be lost, as in a restart of
the database, so whoever waits also looks now and then.
"""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from sqlalchemy import URL, Connection, func, select

from darner.store.database import Database

_CHANNEL = "darner"
_LINGER_SECONDS = 30


class Bell:
    def __init__(self, topic: str) -> None:
        self.topic = topic
        self._loop, self._rung = asyncio.get_running_loop(), asyncio.Event()

    def ring(self) -> None:
        """From any thread."""
        self._loop.call_soon_threadsafe(self._rung.set)

    async def wait(self, seconds: float) -> None:
        """Returns at once if it has rung since the last wait."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._rung.wait()
        self._rung.clear()


@contextmanager
def ringing(database: Database, topic: str) -> Iterator[Connection]:
    """A write transaction that rings once it is committed."""
    with database.write() as connection:
        yield connection
        if not database.is_sqlite:
            connection.execute(select(func.pg_notify(_CHANNEL, topic)))
    _belfry(database.url).ring(topic)


@contextmanager
def listening(database: Database, topic: str) -> Iterator[Bell]:
    belfry, bell = _belfry(database.url), Bell(topic)
    belfry.add(bell)
    try:
        yield bell
    finally:
        belfry.remove(bell)


class _Belfry:
    """This process's bells for one database. One connection listens for all of them."""

    def __init__(self, url: URL) -> None:
        self._url, self._lock = url, threading.Lock()
        self._bells: set[Bell] = set()
        self._is_listening = False

    def add(self, bell: Bell) -> None:
        with self._lock:
            self._bells.add(bell)
            if not self._is_listening and self._url.get_backend_name() != "sqlite":
                self._is_listening = True
                threading.Thread(target=self._listen, daemon=True).start()

    def remove(self, bell: Bell) -> None:
        with self._lock:
            self._bells.remove(bell)

    def ring(self, topic: str | None) -> None:
        """None rings them all."""
        with self._lock:
            for bell in self._bells:
                if topic in (None, bell.topic):
                    bell.ring()

    def _listen(self) -> None:
        import psycopg

        address = self._url.set(drivername="postgresql").render_as_string(hide_password=False)
        while True:
            with suppress(psycopg.Error), psycopg.connect(address, autocommit=True) as connection:
                connection.execute(f"LISTEN {_CHANNEL}")
                self.ring(None)
                while self._bells:
                    for notice in connection.notifies(timeout=_LINGER_SECONDS):
                        self.ring(notice.payload)
            with self._lock:
                if not self._bells:
                    self._is_listening = False
                    return
            time.sleep(1)


_belfry = cache(_Belfry)
