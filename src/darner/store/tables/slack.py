"""Slack's workspaces and channels, the mentions heard there, and darner's replies."""

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Integer, Table, Text

from darner.store.columns import Id, Time, Words, metadata
from darner.store.tables.projects import project_column

# The instance's. Its tokens and its signing secret are credentials.
slack_workspaces = Table(
    "slack_workspaces",
    metadata,
    Column("id", Id, primary_key=True),
    Column("team_id", Text, nullable=False, unique=True),
    Column("name", Words, nullable=False),
    Column("mode", Text, nullable=False),
    Column("api_url", Words, nullable=False),
    # Where people read it.
    Column("site_url", Words, nullable=False),
    Column("bot_user_id", Text, nullable=False),
    Column("bot_name", Words, nullable=False),
    Column("connected_at", Time, nullable=False),
    Column("last_heard_at", Time),
    Column("last_error", Words),
    # Slack asked for no calls until then.
    Column("paused_until", Time, nullable=False, default=0),
    # When any worker may open its socket. Whoever holds that keeps putting this off.
    Column("socket_due_at", Time, index=True),
    Column("socket_holder", Id),
    Column("socket_error", Words),
)


def _workspace_column() -> Column[str]:
    owner = ForeignKey(slack_workspaces.c.id, ondelete="CASCADE")
    return Column("workspace_id", Id, owner, nullable=False)


slack_channels = Table(
    "slack_channels",
    metadata,
    # Slack's own, which is the same in every workspace that shares the channel.
    Column("id", Text, primary_key=True),
    _workspace_column(),
    project_column(),
    Column("name", Words, nullable=False),
    Column("reports_per_day", Integer, nullable=False),
    Column("reports_per_person", Integer, nullable=False),
    Column("bound_at", Time, nullable=False),
    Column("last_error", Words),
)

# They outlast their channel's binding, so binding it again does not reset its limits.
slack_mentions = Table(
    "slack_mentions",
    metadata,
    Column("id", Id, primary_key=True),
    _workspace_column(),
    project_column(),
    Column("channel_id", Text, nullable=False),
    Column("ts", Text, nullable=False),
    Column("thread_ts", Text, nullable=False),
    Column("user_id", Text, nullable=False),
    # Encrypted, since its secrets are not hidden yet. Null once it has been dealt with.
    Column("sealed_message", Text),
    Column("queued_at", Time, nullable=False),
    Column("due_at", Time, index=True),
    Column("tries", Integer, nullable=False, default=0),
    Column("issue_id", Id, ForeignKey("issues.id", ondelete="CASCADE"), index=True),
    # Why it made no issue.
    Column("ignored", Text),
    Index(None, "channel_id", "ts", unique=True),
    Index(None, "channel_id", "queued_at"),
)

slack_replies = Table(
    "slack_replies",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("mention_id", Id, ForeignKey(slack_mentions.c.id, ondelete="CASCADE"), nullable=False),
    # What it tells of. A thread hears of each thing once.
    Column("subject", Text, nullable=False),
    Column("text", Words, nullable=False),
    Column("label", Words),
    Column("url", Words),
    Column("queued_at", Time, nullable=False),
    # Null once it is sent or given up.
    Column("due_at", Time, index=True),
    Column("tries", Integer, nullable=False, default=0),
    Index(None, "mention_id", "subject", unique=True),
)
