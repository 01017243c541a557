"""What models have cost, and the day's budget that bounds it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from darner.models.choice import ModelChoice
from darner.models.priced import PricedModel
from darner.projects.controls import Controls
from darner.projects.model import model_named
from darner.records.conversation import Usage
from darner.records.problem import Problem
from darner.records.times import start_of_day
from darner.store.database import among
from darner.store.tables.runs import spending

# Of the day's budget, for errors that anyone could have sent.
PUBLIC_SHARE = 0.25

_TOKENS = spending.c.input_tokens + spending.c.output_tokens
_SPENT = select(
    func.sum(spending.c.cost_usd), func.sum(_TOKENS).filter(spending.c.cost_usd.is_(None))
).where(spending.c.time >= bindparam("since"))
_SPENT_BY_PUBLIC = _SPENT.where(spending.c.public)


@dataclass(frozen=True)
class Spent:
    """A call with no answer yet counts at its worst."""

    cost_usd: float = 0.0
    unpriced_tokens: int = 0


@dataclass(frozen=True)
class Room:
    """In dollars, or for a model with no price, in tokens."""

    left: float
    budget: float
    per_run: float

    @property
    def admits_a_run(self) -> bool:
        """Each call is checked again. This only keeps runs from starting just to stall."""
        return self.left > 0 and self.left >= min(self.per_run, self.budget / 4)


def model_is_priced(connection: Connection) -> bool | None:
    """None while the server has no model."""
    try:
        return _is_priced(model_named(connection))
    except Problem:
        return None


@cache
def _is_priced(choice: ModelChoice) -> bool:
    return PricedModel(choice).price is not None


def room_in(controls: Controls, total: Spent, public: Spent | None, *, priced: bool) -> Room:
    """`public` is what public sources have spent, when the run is for one."""
    if priced:
        budget, per_run = controls.daily_cost_usd, controls.run_cost_usd
    else:
        budget, per_run = controls.daily_unpriced_tokens, controls.run_unpriced_tokens

    def amount(spent: Spent) -> float:
        return spent.cost_usd if priced else spent.unpriced_tokens

    if public is None:
        return Room(budget - amount(total), budget, per_run)
    share = budget * PUBLIC_SHARE
    return Room(min(budget - amount(total), share - amount(public)), share, per_run)


def room_today(
    connection: Connection, controls: Controls, now: float, *, public: bool, priced: bool
) -> Room:
    by_public = spent_today(connection, now, only_public=True) if public else None
    return room_in(controls, spent_today(connection, now), by_public, priced=priced)


def spent_today(connection: Connection, now: float, *, only_public: bool = False) -> Spent:
    today = _SPENT_BY_PUBLIC if only_public else _SPENT
    cost, count = connection.execute(today, {"since": start_of_day(now)}).one()
    return Spent(float(cost or 0), int(count or 0))


def usage_of(connection: Connection, run_id: str) -> tuple[Usage, Usage]:
    """What a run's answered calls used, and the most that those with no answer may have."""
    return usages_of(connection, [run_id])[run_id]


def usages_of(connection: Connection, run_ids: Collection[str]) -> dict[str, tuple[Usage, Usage]]:
    """`usage_of` each of them, in one read."""
    used = spending.c["input_tokens", "cached_input_tokens", "output_tokens", "cost_usd"]
    wanted = select(spending.c.run_id, spending.c.answered, *used)
    calls = defaultdict(list)
    for call in connection.execute(
        wanted.where(among(connection, spending.c.run_id, run_ids))
    ).all():
        calls[call[:2]].append(call[2:])
    return {one: (_usage(calls[one, True]), _usage(calls[one, False])) for one in run_ids}


def _usage(calls: Sequence[Sequence[Any]]) -> Usage:
    if not calls:
        return Usage()
    inputs, cached, outputs, costs = zip(*calls, strict=True)
    cost = None if None in costs else sum(costs)
    return Usage(len(calls), sum(inputs), sum(cached), sum(outputs), cost)
