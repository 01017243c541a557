"""Who changed or decided what."""

from sqlalchemy import Column, Index, Integer, Table, Text

from darner.store.columns import Document, Id, Time, Words, metadata

# No foreign keys, and names beside ids: an entry outlives all that it names.
audit_entries = Table(
    "audit_entries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Time, nullable=False),
    # Null for what concerns the whole instance.
    Column("project_id", Id),
    Column("project_name", Words),
    Column("actor_kind", Text, nullable=False),
    Column("actor_name", Words, nullable=False),
    Column("person_id", Id),
    Column("token_id", Id),
    Column("token_name", Words),
    Column("action", Text, nullable=False),
    Column("target", Words),
    Column("target_id", Words),
    Column("before", Document),
    Column("after", Document),
    Index(None, "project_id", "id"),
    Index(None, "action", "project_id"),
    sqlite_autoincrement=True,
)
