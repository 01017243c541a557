"""Whether anything is there to work runs off."""

from sqlalchemy import Connection, func, select

from darner.store.tables.workers import workers


def count_workers(connection: Connection, now: float) -> int:
    """Those with a fresh heartbeat."""
    beating = select(func.count()).where(workers.c.seen_at + workers.c.timeout_seconds > now)
    return connection.execute(beating).scalar_one()
