"""Issues that are told in words, where others are counted from events."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Table, Text

from darner.store.columns import Document, Id, metadata
from darner.store.tables.projects import project_column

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
    Index(None, "key", "channel", "project_id", unique=True),
)
