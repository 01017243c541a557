"""Runs, with what they did and what they spent."""

from collections.abc import Iterable

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    text,
)

from darner.records.statuses import IN_PROGRESS, WORKING
from darner.store.columns import Document, Id, Time, Words, metadata
from darner.store.database import AnyRow
from darner.store.tables.projects import project_column

RunRow = AnyRow
_KINDS = ("status", "category", "pull_request_state")


def _only_one(column: str, statuses: Iterable[str]) -> Index:
    among = text(f"status IN ({', '.join(repr(str(status)) for status in statuses)})")
    return Index(
        f"runs_one_per_{column}", column, unique=True, sqlite_where=among, postgresql_where=among
    )


# What lists read and filter by. All that is large is in `run_results`.
runs = Table(
    "runs",
    metadata,
    Column("id", Id, primary_key=True),
    project_column(),
    Column("issue_id", Id, ForeignKey("issues.id", ondelete="CASCADE"), nullable=False),
    Column("resource_id", Id, ForeignKey("resources.id", ondelete="CASCADE"), nullable=False),
    Column("status", Text, nullable=False),
    Column("trigger", Text, nullable=False),
    Column("started_by", Words),
    # As they stood when the run was queued.
    Column("autonomy", Text, nullable=False),
    Column("public", Boolean, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("not_before", Time, nullable=False),
    Column("started_at", Time),
    Column("finished_at", Time),
    # How often it left the queue, and how many of those tries count against its retries.
    Column("claims", Integer, nullable=False, default=0),
    Column("attempts", Integer, nullable=False, default=0),
    Column("title", Words),
    Column("fix_summary", Words),
    Column("category", Text),
    # The latest line of progress.
    Column("activity", Words),
    Column("failure_code", Text),
    Column("failure_detail", Words),
    Column("pull_request_skipped", Text),
    # Where this case calls for more than the code's own.
    Column("skip_remedy", Words),
    Column("pull_request_state", Text, nullable=False, default="none"),
    Column("pull_request_opened_at", Time),
    Column("source_sha", Text),
    Column("source_origin", Text),
    # Why the deployed commit is unknown. It is kept when the branch's head was read instead.
    Column("source_reason", Text),
    Column("deployment_id", Id),
    _only_one("issue_id", IN_PROGRESS),
    _only_one("project_id", WORKING),
    # Lists, counts and stats read only these, and no run's row until it is on the page.
    Index("runs_by_age", "project_id", "created_at", "id", *_KINDS, "resource_id"),
    Index("runs_by_kind", "project_id", *_KINDS, "created_at", "resource_id", "id"),
    Index("runs_by_resource", "project_id", "resource_id", "id", "created_at", *_KINDS),
    Index("runs_by_issue", "project_id", "issue_id", "created_at", "id", *_KINDS, "resource_id"),
    Index(None, "project_id", "pull_request_opened_at", "category", "resource_id"),
    Index(None, "issue_id", "created_at", "id", "category"),
    Index(None, "resource_id", "started_at"),
    Index(None, "status", "not_before"),
)


def run_column(*, primary_key: bool = False) -> Column[str]:
    owner = ForeignKey("runs.id", ondelete="CASCADE")
    return Column("run_id", Id, owner, nullable=False, primary_key=primary_key)


run_resources = Table(
    "run_resources",
    metadata,
    run_column(primary_key=True),
    Column("resource_id", Id, ForeignKey("resources.id", ondelete="CASCADE"), primary_key=True),
    Column("roles", Document, nullable=False),
    Index(None, "resource_id", "run_id"),
)

run_results = Table(
    "run_results",
    metadata,
    run_column(primary_key=True),
    Column("result", Document, nullable=False),
    # The commit that the result's patch and proof stand on.
    Column("base_sha", Text),
    Column("model", Words),
)

# What a run works from. It is settled once, so that every retry works from the same.
run_briefs = Table(
    "run_briefs",
    metadata,
    run_column(primary_key=True),
    Column("brief", Document, nullable=False),
)

# The journal of a run that is not finished.
run_steps = Table(
    "run_steps",
    metadata,
    run_column(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("result", Document, nullable=False),
)

# One row for each call to a model: its worst case until the answer says what it used.
# Rows outlive their project, so that deleting one gives no budget back.
spending = Table(
    "spending",
    metadata,
    Column("id", Id, primary_key=True),
    Column("run_id", Id, nullable=False, index=True),
    Column("project_id", Id, nullable=False),
    Column("public", Boolean, nullable=False),
    Column("time", Time, nullable=False, index=True),
    Column("answered", Boolean, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("cached_input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    # Null for a model with no known price.
    Column("cost_usd", Double),
    Index(None, "project_id", "time", "cost_usd"),
)

# What a run is asked in words, where its issue is no error or it revises an earlier fix.
run_tasks = Table(
    "run_tasks",
    metadata,
    run_column(primary_key=True),
    Column("text", Words, nullable=False),
)
