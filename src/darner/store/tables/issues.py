"""Issues."""

from sqlalchemy import BigInteger, Boolean, Column, Computed, ForeignKey, Index, Table, Text, text

from darner.store.columns import Id, Time, Words, metadata
from darner.store.tables.projects import project_column

# Each order's index holds these, so a filter that few issues pass reads none of the others' rows.
_FILTERED_BY = (
    "merged_into",
    "status",
    "source",
    "exception",
    "resource_id",
    "environment",
    "search_text",
)
# PostgreSQL bounds the size of an index's entry.
_SEARCH_TEXT = "substr(lower(title || ' ' || coalesce(culprit, '')), 1, 400)"
# The errors that the backlog counts. A query needs these very words to use their index.
IS_RECURRING = text(
    "status = 'open' AND exception AND source <> 'build' AND merged_into IS NULL"
    " AND event_count > 1"
)

# One error in one environment of one resource, so staging never reopens production's issue.
issues = Table(
    "issues",
    metadata,
    Column("id", Id, primary_key=True),
    project_column(),
    Column("resource_id", Id, ForeignKey("resources.id", ondelete="CASCADE"), nullable=False),
    Column("environment", Words, nullable=False),
    Column("source", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("exception", Boolean, nullable=False),
    # Anyone could have sent one of its events.
    Column("public", Boolean, nullable=False),
    # One of its events was read from a log, whichever way the first one came.
    Column("logged", Boolean, nullable=False, default=False),
    Column("title", Words, nullable=False),
    Column("culprit", Words),
    Column("status", Text, nullable=False),
    Column("event_count", BigInteger, nullable=False),
    Column("first_seen_at", Time, nullable=False),
    Column("last_seen_at", Time, nullable=False),
    Column("last_release", Words),
    Column("resolved_at", Time),
    Column("regressed_at", Time),
    # By a person, where `regressed_at` is by an event.
    Column("reopened_at", Time),
    # Its page on Sentry or a forge.
    Column("url", Words),
    Column("merged_into", Id),
    # Set by a new event: when to ask whether it starts a run.
    Column("consider_at", Time),
    Column("search_text", Words, Computed(_SEARCH_TEXT, persisted=True)),
    *(
        Index(f"issues_by_{order}", "project_id", order, "id", *_FILTERED_BY)
        for order in ("last_seen_at", "first_seen_at", "event_count")
    ),
    # For the order of runs by their issues' events.
    Index("issues_event_counts", "id", "project_id", "event_count"),
    Index(
        "issues_recurring",
        *("project_id", "id", "environment"),
        sqlite_where=IS_RECURRING,
        postgresql_where=IS_RECURRING,
    ),
    Index(
        None,
        "consider_at",
        sqlite_where=text("consider_at IS NOT NULL"),
        postgresql_where=text("consider_at IS NOT NULL"),
    ),
)
