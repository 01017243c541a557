"""Where notifications go, and those that wait to be sent."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from darner.store.columns import Document, Id, Time, Words, metadata
from darner.store.tables.projects import project_column

# Its address and its signing secret are credentials.
destinations = Table(
    "notification_destinations",
    metadata,
    Column("id", Id, primary_key=True),
    project_column(),
    Column("name", Words, nullable=False),
    Column("kind", Text, nullable=False),
    Column("host", Words, nullable=False),
    Column("topics", Document, nullable=False),
    # The instance's owner named it.
    Column("may_be_private", Boolean, nullable=False),
    Column("created_at", Time, nullable=False),
    # Null while nothing waits.
    Column("next_send_at", Time, index=True),
    Column("leased_until", Time),
    # The message under way. It is kept before the first try, so that every try sends the same.
    Column("message", Document),
    Column("failures", Integer, nullable=False, default=0),
    # Each message about issues puts this further off, which is what spaces them.
    Column("busy_until", Time, nullable=False, default=0),
    Column("last_sent_at", Time),
    Column("last_error", Words),
    Column("last_error_at", Time),
    Column("dropped", BigInteger, nullable=False, default=0),
    UniqueConstraint("project_id", "name"),
)

outbox = Table(
    "notification_outbox",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("destination_id", Id, ForeignKey(destinations.c.id, ondelete="CASCADE"), nullable=False),
    Column("topic", Text, nullable=False),
    Column("issue_id", Id, nullable=False),
    Column("queued_at", Time, nullable=False),
    # A `Notice`.
    Column("notice", Document, nullable=False),
    Index(None, "destination_id", "number"),
)
