"""The processes that work runs off."""

from sqlalchemy import BigInteger, Column, Double, Integer, Table

from darner.store.columns import Id, Time, Words, metadata

# A worker with no row is dead.
workers = Table(
    "workers",
    metadata,
    Column("id", Id, primary_key=True),
    # Its machine and its folder, which one process has at a time.
    Column("place", Words, nullable=False),
    Column("at_once", Integer, nullable=False),
    Column("timeout_seconds", Double, nullable=False),
    Column("beats", BigInteger, nullable=False),
    Column("joined_at", Time, nullable=False),
    Column("seen_at", Time, nullable=False),
)
