"""The periodic jobs whose last turn failed."""

from sqlalchemy import Column, Table, Text

from darner.store.columns import Time, metadata

failing_jobs = Table(
    "failing_jobs",
    metadata,
    Column("name", Text, primary_key=True),
    Column("since", Time, nullable=False),
)
