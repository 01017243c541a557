"""Reviews of pull requests, what they found, and the runs that fix it."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, Text, text

from darner.store.columns import Document, Id, Time, Words, metadata
from darner.store.tables.projects import project_column
from darner.store.tables.runs import run_column

_STANDS = text("status IN ('queued', 'scanning', 'publishing', 'published')")

reviews = Table(
    "reviews",
    metadata,
    Column("id", Id, primary_key=True),
    project_column(),
    # The forge's address and the repository's id, which a rename or a reinstall keeps.
    Column("repository", Words, nullable=False),
    Column("number", Integer, nullable=False),
    Column("head_sha", Text, nullable=False),
    # The merge base.
    Column("base_sha", Text),
    # The pull request as it was last seen, which may be at a later head.
    Column("pull", Document, nullable=False),
    Column("private", Boolean, nullable=False),
    Column("status", Text, nullable=False),
    Column("trigger", Text, nullable=False),
    Column("started_by", Words, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("finished_at", Time),
    # Null once it has ended. A worker moves it past its own turn, which keeps the others off.
    Column("next_at", Time, index=True),
    Column("turns", Integer, nullable=False, default=0),
    # The turns that count against the retries of the scan, and then of publishing.
    Column("attempts", Integer, nullable=False, default=0),
    # Why it waits, failed or was refused.
    Column("reason", Document),
    Column("files_read", Integer),
    Column("rejected", Integer),
    Column("truncated", Boolean, nullable=False, default=False),
    Index(
        "reviews_one_per_head",
        *("repository", "number", "head_sha"),
        unique=True,
        sqlite_where=_STANDS,
        postgresql_where=_STANDS,
    ),
    Index(None, "project_id", "created_at", "id"),
    Index(None, "repository", "number"),
)


def _review_column() -> Column[str]:
    owner = ForeignKey("reviews.id", ondelete="CASCADE")
    return Column("review_id", Id, owner, nullable=False, index=True)


review_findings = Table(
    "review_findings",
    metadata,
    Column("id", Id, primary_key=True),
    _review_column(),
    # Most severe first.
    Column("position", Integer, nullable=False),
    Column("severity", Text, nullable=False),
    Column("finding", Document, nullable=False),
    # The lines around it, with secrets hidden.
    Column("excerpt", Document),
    Column("published", Boolean, nullable=False, default=False),
)

review_fixes = Table(
    "review_fixes",
    metadata,
    run_column(primary_key=True),
    _review_column(),
    Column("delivery", Text, nullable=False),
    Column("finding_ids", Document, nullable=False),
)
