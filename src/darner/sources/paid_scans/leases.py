"""A worker's hold on a scan or a review. It lapses if the worker dies, and another takes over."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Row, Table, update

from darner.runs.claim import Lost


@dataclass(frozen=True)
class Leases:
    """`due` is when a row may be taken, and `turns` counts how often it was."""

    table: Table
    due: Column[Any]
    turns: Column[Any]
    seconds: float

    def take(
        self, connection: Connection, row_id: str, now: float, **columns: Any
    ) -> Row[*tuple[Any, ...]] | None:
        """None when it is no longer due. A try counts before any work, so a crash uses one up."""
        due = update(self.table).filter_by(id=row_id).where(self.due <= now)
        counted = {count.name: count + 1 for count in (self.turns, self.table.c.attempts)}
        taken = due.values({self.due.name: now + self.seconds, **counted, **columns})
        return connection.execute(taken.returning(self.table)).first()

    def renew(
        self,
        connection: Connection,
        taken: Any,
        now: float,
        *still: ColumnElement[bool],
        **columns: Any,
    ) -> None:
        """Sets these columns too. Raises Lost once the row is another's, or `still` is false."""
        own = update(self.table).filter_by(id=taken.id)
        own = own.where(self.turns == getattr(taken, self.turns.name), *still)
        renewed = own.values({self.due.name: now + self.seconds, **columns})
        if not connection.execute(renewed).rowcount:
            raise Lost
