"""A run's journal, kept in the database, so that a retry pays for no call twice."""

import asyncio
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from typing import Any, TypeVar

from sqlalchemy import delete, insert, select

from darner.projects.controls import controls_of
from darner.records.concurrency import abandon
from darner.records.conversation import Reply, Usage
from darner.records.failures import FailureCode
from darner.records.storing import from_document, to_document
from darner.runs.claim import Claim, Wait
from darner.store.tables.runs import run_steps

T = TypeVar("T")


class StoredJournal:
    """Steps are found by name and not by order, since the reviewers work side by side."""

    def __init__(self, claim: Claim) -> None:
        self._claim, self._version = claim, version("darner")
        self._calls: set[asyncio.Task[Any]] = set()
        own = run_steps.c.run_id == claim.run.id
        with claim.write() as connection:
            # Another version's answers were to other prompts.
            connection.execute(delete(run_steps).where(own, run_steps.c.version != self._version))
            steps = connection.execute(select(run_steps.c.name, run_steps.c.result).where(own))
            self._saved = {step.name: step.result["value"] for step in steps}

    @property
    def paid(self) -> Usage:
        """What the saved answers cost when they were given."""
        replies = (s for s in self._saved.values() if isinstance(s, dict) and "usage" in s)
        return sum((from_document(reply, Reply).usage for reply in replies), Usage())

    async def step(self, name: str, kind: type[T], call: Callable[[], Awaitable[T]]) -> T:
        if name in self._saved:
            return from_document(self._saved[name], kind)
        with self._claim.instance.database.read() as connection:
            self._claim.check(connection)
            if controls_of(connection).paused:
                raise Wait(FailureCode.FEATURE_PAUSED)
        if kind is not Reply:
            return await self._make(name, call)
        # When one reviewer has to wait, the other's call is already being billed.
        self._calls.add(paid_for := asyncio.create_task(self._make(name, call)))
        return await asyncio.shield(paid_for)

    async def finish_calls(self) -> None:
        await asyncio.gather(*self._calls, return_exceptions=True)

    async def close(self) -> None:
        await abandon(*self._calls)

    async def _make(self, name: str, call: Callable[[], Awaitable[T]]) -> T:
        result = await call()
        row = {"name": name, "version": self._version, "result": {"value": to_document(result)}}
        with self._claim.write() as connection:
            connection.execute(insert(run_steps).values(run_id=self._claim.run.id, **row))
        return result
