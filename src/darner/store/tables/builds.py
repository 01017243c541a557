"""Builds that failed, and how CI stands on each production branch."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Table, Text

from darner.store.columns import Document, Id, Time, Words, metadata
from darner.store.tables.projects import project_column

build_failures = Table(
    "build_failures",
    metadata,
    Column("id", Id, primary_key=True),
    project_column(),
    Column("issue_id", Id, ForeignKey("issues.id", ondelete="CASCADE"), nullable=False, index=True),
    # Null when CI failed.
    Column("deployment_id", Id),
    Column("name", Words, nullable=False),
    Column("commit_sha", Text),
    Column("last_good", Text),
    # The part around the first error, and that error as a `BuildError`. Secrets are hidden.
    Column("log", Words, nullable=False),
    Column("error", Document),
    Column("url", Words),
    # For CI: whether the owner trusts all who reported it.
    Column("trusted", Boolean),
    Column("failed_at", Time, nullable=False),
    Index(None, "project_id", "failed_at", "id"),
    Index(None, "project_id", "commit_sha"),
)

ci_polls = Table(
    "ci_polls",
    metadata,
    project_column(primary_key=True),
    # A link's. What is known holds for that repository and branch alone.
    Column("identity", Words),
    # A `CiRecord`.
    Column("known", Document),
    Column("next_at", Time, nullable=False),
)
