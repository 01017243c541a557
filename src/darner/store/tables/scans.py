"""Code Quality's scans, the deploys that each covers, and what it found."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, Text, text

from darner.store.columns import Document, Id, Time, Words, metadata
from darner.store.tables.projects import project_column

_UNFINISHED = text("due_at IS NOT NULL")

# A scan's calls to the model are in `spending`, with its id as their `run_id`.
scans = Table(
    "scans",
    metadata,
    Column("id", Id, primary_key=True),
    project_column(),
    Column("link_id", Id, nullable=False),
    Column("repository_id", Words),
    Column("status", Text, nullable=False),
    Column("outcome", Text),
    Column("waiting_reason", Text),
    Column("failure_code", Text),
    Column("failure_detail", Words),
    Column("base_sha", Text),
    Column("head_sha", Text),
    # The folders that it read. "" is the whole repository.
    Column("roots", Document, nullable=False),
    Column("truncated", Boolean, nullable=False, default=False),
    # How many findings the second reading did not confirm.
    Column("rejected", Integer, nullable=False, default=0),
    Column("requested_at", Time, nullable=False),
    Column("started_at", Time),
    Column("completed_at", Time),
    # When a waiting scan is next looked at, or a running one counts as lost. Null once it ends.
    Column("due_at", Time, index=True),
    Column("claims", Integer, nullable=False, default=0),
    Column("attempts", Integer, nullable=False, default=0),
    Index(None, "project_id", "requested_at", "id"),
    Index(
        "scans_one_unfinished",
        "project_id",
        unique=True,
        sqlite_where=_UNFINISHED,
        postgresql_where=_UNFINISHED,
    ),
)

scan_deploys = Table(
    "scan_deploys",
    metadata,
    Column("deployment_id", Id, ForeignKey("deployments.id", ondelete="CASCADE"), primary_key=True),
    Column("scan_id", Id, ForeignKey("scans.id", ondelete="CASCADE"), nullable=False, index=True),
)

# Every confirmed finding, whether or not it became an issue.
scan_findings = Table(
    "scan_findings",
    metadata,
    Column("scan_id", Id, ForeignKey("scans.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("finding", Document, nullable=False),
    Column("path", Words, nullable=False),
    # The fingerprint that it was first seen under.
    Column("key", Text, nullable=False),
    Column("fate", Text, nullable=False),
    Column("issue_id", Id, ForeignKey("issues.id", ondelete="SET NULL"), index=True),
)

# The model's answers to recent scans and reviews, by a digest of the prompt.
scan_replies = Table(
    "scan_replies",
    metadata,
    Column("scan_id", Id, primary_key=True),
    Column("prompt", Text, primary_key=True),
    project_column(),
    Column("reply", Document, nullable=False),
    Column("time", Time, nullable=False),
)
