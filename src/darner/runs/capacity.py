"""How many runs the workers can have at once."""

from sqlalchemy import Connection, select

from darner.store.tables.workers import workers


def capacity(connection: Connection) -> int | None:
    """The engine's queue has one limit for all its workers, which the newest has set."""
    limits = connection.scalars(select(workers.c.at_once).order_by("joined_at", "id")).all()
    return len(limits) * limits[-1] if limits else None
