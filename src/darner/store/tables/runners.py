"""Sandbox runners, and the calls that are on their way to one or back."""

from sqlalchemy import Boolean, Column, ForeignKey, Integer, LargeBinary, Table, Text

from darner.store.columns import Id, Time, Words, metadata

runners = Table(
    "runners",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Words, nullable=False, unique=True),
    # Of its token.
    Column("sha256", Text, nullable=False, unique=True),
    Column("created_at", Time, nullable=False),
    # The process that joined last, and what it said of itself.
    Column("process_id", Id),
    Column("version", Words),
    Column("sandbox", Words),
    Column("slots", Integer),
    Column("runs_images", Boolean, nullable=False, default=False),
    Column("stopping", Boolean, nullable=False, default=False),
    Column("seen_at", Time),
    Column("alive_until", Time, nullable=False, default=0),
)

# A row lasts as long as its call, since it may hold a repository's files.
runner_calls = Table(
    "runner_calls",
    metadata,
    Column("id", Id, primary_key=True),
    Column(
        "runner_id", Id, ForeignKey(runners.c.id, ondelete="CASCADE"), nullable=False, index=True
    ),
    Column("created_at", Time, nullable=False),
    # The worker puts this off for as long as it lives.
    Column("wanted_until", Time, nullable=False, index=True),
    # Null once it is answered or cancelled.
    Column("request", LargeBinary),
    Column("reply", LargeBinary),
)
