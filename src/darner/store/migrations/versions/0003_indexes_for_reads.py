"""Adds the indexes that the backlog and the audit log's page read."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_IS_RECURRING = sa.text(
    "status = 'open' AND exception AND source <> 'build' AND merged_into IS NULL"
    " AND event_count > 1"
)


def upgrade() -> None:
    op.create_index(
        "issues_recurring",
        "issues",
        ["project_id", "id", "environment"],
        sqlite_where=_IS_RECURRING,
        postgresql_where=_IS_RECURRING,
    )
    op.create_index("audit_entries_action_project_id_ix", "audit_entries", ["action", "project_id"])
