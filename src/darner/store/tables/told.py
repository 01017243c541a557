"""Issues that are told in words, where others are counted from events."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, Text

from darner.store.columns import Document, Id, Words, metadata
from darner.store.tables.projects import project_column
from darner.store.tables.runs import run_column

told_issues = Table(
    "told_issues",
    metadata,
    Column("issue_id", Id, ForeignKey("issues.id", ondelete="CASCADE"), primary_key=True),
    project_column(),
    Column("channel", Text, nullable=False),
    # A hash of the source's own name for it.
    Column("key", Text, nullable=False),
    # The latest telling, whole.
    Column("told", Document, nullable=False),
    # These repeat what lists and the rules for starting read of its findings.
    Column("severity", Text),
    Column("discloses", Boolean, nullable=False),
    # A test failed without a run's fix, and passed with it.
    Column("demonstrated", Boolean, nullable=False, default=False),
    Index(None, "key", "channel", "project_id", unique=True),
)

# Someone's pull request that a run's fix is for, as it was when the run was asked for.
run_targets = Table(
    "run_targets",
    metadata,
    run_column(primary_key=True),
    Column("number", Integer, nullable=False),
    Column("branch", Words, nullable=False),
    Column("head", Text, nullable=False),
    Column("asked_for", Text, nullable=False),
    Column("commit", Text),
    Column("why_stacked", Words),
)
