"""When Code Quality last came on. A project has no row while it, or darner, is off."""

from sqlalchemy import Column, Table

from darner.store.columns import Time, metadata
from darner.store.tables.projects import project_column

quality_starts = Table(
    "quality_starts",
    metadata,
    project_column(primary_key=True),
    Column("since", Time, nullable=False),
)
