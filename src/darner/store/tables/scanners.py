"""Outside scanners: a project's connection to Aikido, and its SARIF uploads."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, Table, Text

from darner.store.columns import Document, Id, Time, Words, metadata
from darner.store.tables.projects import project_column

aikido_connections = Table(
    "aikido_connections",
    metadata,
    Column("id", Id, primary_key=True),
    project_column(),
    Column("server", Words, nullable=False),
    Column("repository_id", BigInteger, nullable=False),
    Column("repository_name", Words, nullable=False),
    # Of the repository that the project linked when it was bound.
    Column("link_url", Words, nullable=False),
    Column("has_webhook", Boolean, nullable=False),
    Column("bound_at", Time, nullable=False),
    # The issues that webhooks have named since the last poll.
    Column("heard", Document, nullable=False),
    Column("poll_at", Time, nullable=False, index=True),
    # Its server is being polled, or left alone. No webhook brings this forward.
    Column("not_before", Time, nullable=False),
    Column("polled_at", Time),
    Column("failures", Integer, nullable=False),
    Column("last_error", Document),
    Index(None, "project_id", unique=True),
)

# Each of Aikido's issues that has been judged, so that none is judged twice.
aikido_issues = Table(
    "aikido_issues",
    metadata,
    Column(
        "connection_id",
        Id,
        ForeignKey("aikido_connections.id", ondelete="CASCADE"),
        primary_key=True,
    ),
    Column("aikido_id", BigInteger, primary_key=True),
    Column("fate", Text, nullable=False),
    Column("issue_id", Id, ForeignKey("issues.id", ondelete="SET NULL"), index=True),
    Column("is_open", Boolean, nullable=False, default=True),
    # The issue here is ignored on Aikido's word, and so reopens on it.
    Column("silenced", Boolean, nullable=False, default=False),
)

sarif_uploads = Table(
    "sarif_uploads",
    metadata,
    # The same for the same results at the same commit.
    Column("id", Id, primary_key=True),
    project_column(),
    Column("uploaded_at", Time, nullable=False),
    # The answer that it got, whole.
    Column("report", Document, nullable=False),
    Index(None, "project_id", "uploaded_at"),
)
