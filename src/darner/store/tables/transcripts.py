"""What was said between a run and its model."""

from sqlalchemy import Column, Table

from darner.store.columns import Document, Id, Time, metadata
from darner.store.tables.runs import run_column

# One row for each answered call.
transcripts = Table(
    "transcripts",
    metadata,
    run_column(primary_key=True),
    Column("id", Id, primary_key=True),
    Column("time", Time, nullable=False, index=True),
    Column("exchange", Document, nullable=False),
)
