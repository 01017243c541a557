"""What is asked of a pull request. An ask is a row until a check of the pull request takes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, select, update

from darner.delivery.pulls.rows import opened_of, wake
from darner.store.database import upsert
from darner.store.tables.pull_requests import PullRow, pull_asks


class AskKind(StrEnum):
    CI = "ci"
    REVISION = "revision"
    # Its words may no longer be its author's, so it only gets an answer.
    EDITED = "edited"


@dataclass(frozen=True)
class Ask:
    id: str
    kind: str
    # None when darner asks.
    asked_by: str | None
    text: str = ""
    # Both are set as it is added.
    commit_sha: str = ""
    asked_at: float = 0


def add_ask(connection: Connection, pull: PullRow, ask: Ask, now: float) -> None:
    """A second one with the same id is dropped. The text must have had its secrets hidden."""
    row = vars(ask) | {"commit_sha": opened_of(pull).commits[-1], "asked_at": now}
    new = upsert(connection, pull_asks).values(run_id=pull.run_id, **row)
    connection.execute(new.on_conflict_do_nothing())
    wake(connection, pull.run_id, now)


def open_asks(connection: Connection, pull_id: str, kind: AskKind | None = None) -> list[Ask]:
    """Oldest first."""
    waiting = select(*pull_asks.c[Ask.__match_args__]).filter_by(run_id=pull_id, taken=False)
    rows = connection.execute(waiting.order_by(pull_asks.c.asked_at, pull_asks.c.id))
    return [Ask(*row) for row in rows if kind in (None, row.kind)]


def take_asks(connection: Connection, pull_id: str, asks: Sequence[Ask]) -> None:
    chosen = update(pull_asks).where(pull_asks.c.id.in_([ask.id for ask in asks]))
    connection.execute(chosen.filter_by(run_id=pull_id).values(taken=True))
