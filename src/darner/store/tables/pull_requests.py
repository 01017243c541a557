"""Fixes on their way to a forge, their pull requests, and what people ask of those."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, Text, text

from darner.store.columns import Document, Id, Time, Words, metadata
from darner.store.database import AnyRow
from darner.store.tables.projects import project_column
from darner.store.tables.runs import run_column

PullRow = AnyRow
_IS_OPEN = text("state = 'open'")
_IS_HELD = text("held_workflows IS NOT NULL")

# Known by the run that opened it.
pull_requests = Table(
    "pull_requests",
    metadata,
    run_column(primary_key=True),
    project_column(),
    # As it was at the opening. When issues are merged, only the run's changes.
    Column("issue_id", Id, nullable=False),
    # A link's `repository_key`.
    Column("repository", Words, nullable=False),
    Column("number", Integer, nullable=False),
    # publishing's `Opened`, with every commit that darner pushed.
    Column("opened", Document, nullable=False),
    # As the forge last reported them.
    Column("state", Text, nullable=False),
    Column("draft", Boolean, nullable=False),
    Column("draft_reason", Text),
    Column("head", Text, nullable=False),
    Column("opened_at", Time, nullable=False),
    Column("merged_at", Time),
    Column("merge_commit", Text),
    Column("merge_status", Text, nullable=False),
    Column("hold_reasons", Document, nullable=False),
    # A `MergeRecord`, where the fix opened as darner's to merge, and a copy of its `due_at`.
    Column("merge_record", Document),
    Column("merge_due_at", Time, index=True),
    # Set while the merge needs a proof on a moved base, and while that is under way.
    Column("prove_at", Time, index=True),
    Column("proving_until", Time, index=True),
    Column("proof_attempts", Integer, nullable=False, default=0),
    # Of darner's latest commit.
    Column("ci", Text, nullable=False),
    Column("ci_since", Time, nullable=False),
    # The run that revises it, until a comment has said how that ended.
    Column("revision_id", Id),
    # Null once only a happening can call for a check.
    Column("next_check_at", Time, index=True),
    # Set while a check is under way.
    Column("leased_until", Time, index=True),
    Column("failures", Integer, nullable=False, default=0),
    Index(None, "project_id", "repository", "number"),
    Index(None, "revision_id"),
    Index(
        "pull_requests_one_open_per_issue",
        "issue_id",
        "repository",
        unique=True,
        sqlite_where=_IS_OPEN,
        postgresql_where=_IS_OPEN,
    ),
)

handovers = Table(
    "handovers",
    metadata,
    run_column(primary_key=True),
    # For a revision, the pull request's run.
    Column("revises", Id, index=True),
    Column("branch", Words),
    Column("approval", Text),
    Column("expires_at", Time),
    Column("decided_by", Words),
    Column("decided_at", Time),
    Column("diff_sha256", Text),
    Column("held_workflows", Document),
    # The `jobs_sha256` that the owner opened the fix past.
    Column("jobs_read", Text),
    # These are written just before a push. Until its outcome is recorded, `look_at` says when
    # to ask the forge, should the run end without a word.
    Column("commit_sha", Text),
    Column("repository", Words),
    Column("look_at", Time, index=True),
    Column("handover", Document),
    # Every web page counts the held fixes.
    Index("handovers_held", "run_id", sqlite_where=_IS_HELD, postgresql_where=_IS_HELD),
)

# Rows stay once they are taken, so that nothing is asked twice.
pull_asks = Table(
    "pull_asks",
    metadata,
    Column("run_id", Id, ForeignKey("pull_requests.run_id", ondelete="CASCADE"), primary_key=True),
    Column("id", Words, primary_key=True),
    Column("kind", Text, nullable=False),
    # A login on the forge. Null when darner asks.
    Column("asked_by", Words),
    Column("text", Words, nullable=False),
    # darner's latest commit at the time.
    Column("commit_sha", Text, nullable=False),
    Column("asked_at", Time, nullable=False),
    Column("taken", Boolean, nullable=False, default=False),
)
