"""What happened to each run and issue, and how far each reader has come."""

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Integer, Table, Text

from darner.store.columns import Document, Id, Time, Words, metadata

milestones = Table(
    "milestones",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    # One of these two is set.
    Column("run_id", Id, ForeignKey("runs.id", ondelete="CASCADE")),
    Column("issue_id", Id, ForeignKey("issues.id", ondelete="CASCADE")),
    Column("kind", Text, nullable=False),
    Column("time", Time, nullable=False),
    Column("codes", Document),
    Column("detail", Words),
    # Given after the row's commit, since PostgreSQL commits numbers out of order.
    Column("position", BigInteger, index=True),
    Index(None, "run_id", "number"),
    Index(None, "issue_id", "number"),
)

milestone_readers = Table(
    "milestone_readers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("position", BigInteger, nullable=False),
)
