"""A model whose every call is entered against the day's budget before it is sent."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from darner.models.interface import Model
from darner.models.tokens import most_input_tokens
from darner.projects.controls import controls_of
from darner.projects.instance import Instance
from darner.records.conversation import Prompt, Reply, Usage
from darner.records.failures import FailureCode, RunFailure
from darner.records.times import MINUTE
from darner.runs.claim import Wait
from darner.runs.quality_limits import is_quality, quality_room
from darner.runs.spending import Room, room_today
from darner.store.columns import new_id
from darner.store.locks import Lock, take_turn
from darner.store.tables.runs import spending

_QUALITY_LIMIT = "Code Quality's daily cost, `darner settings set --code-quality-daily-cost`"


@dataclass(frozen=True)
class Payer:
    """The run or scan that calls are entered under. `write` raises once it may spend no more."""

    instance: Instance
    id: str
    project_id: str
    public: bool
    write: Callable[[], AbstractContextManager[Connection]]


@dataclass(frozen=True)
class MeteredModel:
    model: Model
    payer: Payer

    @property
    def name(self) -> str:
        return self.model.name

    def worst_cost(self, input_tokens: int, output_tokens: int) -> float | None:
        return self.model.worst_cost(input_tokens, output_tokens)

    async def ask(self, prompt: Prompt, max_output_tokens: int) -> Reply:
        """A call that is killed midway stays entered at its worst."""
        sent = most_input_tokens(prompt)
        worst = Usage(1, sent, 0, max_output_tokens, self.worst_cost(sent, max_output_tokens))
        entry, database = spending.c.id == self._reserve(worst), self.payer.instance.database
        try:
            reply = await self.model.ask(prompt, max_output_tokens)
        except RunFailure as failure:
            if failure.turned_away:
                with database.write() as connection:
                    connection.execute(delete(spending).where(entry))
            raise
        with database.write() as connection:
            used = _columns(reply.usage)
            connection.execute(update(spending).where(entry).values(answered=True, **used))
        return reply

    async def close(self) -> None:
        await self.model.close()

    def _reserve(self, worst: Usage) -> str:
        payer, now, entry = self.payer, self.payer.instance.now(), new_id()
        priced = worst.cost_usd is not None
        amount = worst.cost_usd or (0 if priced else worst.tokens)
        with payer.write() as connection:
            take_turn(connection, Lock.SPENDING)
            controls = controls_of(connection)
            room = room_today(connection, controls, now, public=payer.public, priced=priced)
            _fit(amount, room, "a whole day's budget")
            if connection.scalar(select(is_quality(payer.id))):
                room = quality_room(connection, payer.project_id, now)
                if room.left <= 0:
                    raise Wait(FailureCode.SPEND_LIMIT, MINUTE)
                _fit(worst.cost_usd or 0, room, _QUALITY_LIMIT)
            facts = {"run_id": payer.id, "project_id": payer.project_id, "public": payer.public}
            row = {"id": entry, "time": now, "answered": False, **facts, **_columns(worst)}
            connection.execute(insert(spending).values(row))
        return entry


def _fit(amount: float, room: Room, limit: str) -> None:
    if amount > room.budget:
        detail = f"One call to the model could cost more than {limit}."
        raise RunFailure(FailureCode.BUDGET_EXHAUSTED, detail, turned_away=True)
    if amount > room.left:
        raise Wait(FailureCode.SPEND_LIMIT, MINUTE)


def _columns(usage: Usage) -> dict[str, Any]:
    return {name: value for name, value in vars(usage).items() if name != "calls"}
