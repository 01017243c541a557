"""Adds what the web app, notifications, scans and the other sources keep."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "audit_entries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=True),
        sa.Column("project_name", sa.Text(), nullable=True),
        sa.Column("actor_kind", sa.Text(), nullable=False),
        sa.Column("actor_name", sa.Text(), nullable=False),
        sa.Column("person_id", sa.String(length=36), nullable=True),
        sa.Column("token_id", sa.String(length=36), nullable=True),
        sa.Column("token_name", sa.Text(), nullable=True),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=True),
        sa.Column("target_id", sa.Text(), nullable=True),
        sa.Column("before", sa.Text(), nullable=True),
        sa.Column("after", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("audit_entries_pk")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("audit_entries_project_id_id_ix"), "audit_entries", ["project_id", "id"], unique=False
    )
    op.create_table(
        "failing_jobs",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("failing_jobs_pk")),
    )
    op.create_table(
        "milestone_readers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("milestone_readers_pk")),
    )
    op.create_table(
        "runners",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("process_id", sa.String(length=36), nullable=True),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("sandbox", sa.Text(), nullable=True),
        sa.Column("slots", sa.Integer(), nullable=True),
        sa.Column("runs_images", sa.Boolean(), nullable=False),
        sa.Column("stopping", sa.Boolean(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=True),
        sa.Column("alive_until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("runners_pk")),
        sa.UniqueConstraint("name", name=op.f("runners_name_uq")),
        sa.UniqueConstraint("sha256", name=op.f("runners_sha256_uq")),
    )
    op.create_table(
        "slack_workspaces",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("team_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("api_url", sa.Text(), nullable=False),
        sa.Column("site_url", sa.Text(), nullable=False),
        sa.Column("bot_user_id", sa.Text(), nullable=False),
        sa.Column("bot_name", sa.Text(), nullable=False),
        sa.Column("connected_at", sa.Double(), nullable=False),
        sa.Column("last_heard_at", sa.Double(), nullable=True),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column("paused_until", sa.Double(), nullable=False),
        sa.Column("socket_due_at", sa.Double(), nullable=True),
        sa.Column("socket_holder", sa.String(length=36), nullable=True),
        sa.Column("socket_error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("slack_workspaces_pk")),
        sa.UniqueConstraint("team_id", name=op.f("slack_workspaces_team_id_uq")),
    )
    op.create_index(
        op.f("slack_workspaces_socket_due_at_ix"),
        "slack_workspaces",
        ["socket_due_at"],
        unique=False,
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("at_once", sa.Integer(), nullable=False),
        sa.Column("timeout_seconds", sa.Double(), nullable=False),
        sa.Column("beats", sa.BigInteger(), nullable=False),
        sa.Column("joined_at", sa.Double(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("workers_pk")),
    )
    op.create_table(
        "aikido_connections",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("server", sa.Text(), nullable=False),
        sa.Column("repository_id", sa.BigInteger(), nullable=False),
        sa.Column("repository_name", sa.Text(), nullable=False),
        sa.Column("link_url", sa.Text(), nullable=False),
        sa.Column("has_webhook", sa.Boolean(), nullable=False),
        sa.Column("bound_at", sa.Double(), nullable=False),
        sa.Column("heard", sa.Text(), nullable=False),
        sa.Column("poll_at", sa.Double(), nullable=False),
        sa.Column("not_before", sa.Double(), nullable=False),
        sa.Column("polled_at", sa.Double(), nullable=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("aikido_connections_project_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("aikido_connections_pk")),
    )
    op.create_index(
        op.f("aikido_connections_poll_at_ix"), "aikido_connections", ["poll_at"], unique=False
    )
    op.create_index(
        op.f("aikido_connections_project_id_ix"), "aikido_connections", ["project_id"], unique=True
    )
    op.create_table(
        "ci_polls",
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("identity", sa.Text(), nullable=True),
        sa.Column("known", sa.Text(), nullable=True),
        sa.Column("next_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("ci_polls_project_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", name=op.f("ci_polls_pk")),
    )
    op.create_table(
        "credentials",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=True),
        sa.Column("sealed_value", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("credentials_project_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("credentials_pk")),
    )
    op.create_table(
        "forge_clients",
        sa.Column("account_id", sa.String(length=36), nullable=False),
        sa.Column("client_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"],
            ["forge_accounts.id"],
            name=op.f("forge_clients_account_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("account_id", name=op.f("forge_clients_pk")),
    )
    op.create_table(
        "forge_identities",
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("forge_id", sa.Text(), nullable=False),
        sa.Column("person_id", sa.String(length=36), nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"],
            ["people.id"],
            name=op.f("forge_identities_person_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("url", "forge_id", name=op.f("forge_identities_pk")),
        sa.UniqueConstraint("person_id", "url", name=op.f("forge_identities_person_id_url_uq")),
    )
    op.create_table(
        "notification_destinations",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("topics", sa.Text(), nullable=False),
        sa.Column("may_be_private", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("next_send_at", sa.Double(), nullable=True),
        sa.Column("leased_until", sa.Double(), nullable=True),
        sa.Column("message", sa.Text(), nullable=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("busy_until", sa.Double(), nullable=False),
        sa.Column("last_sent_at", sa.Double(), nullable=True),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column("last_error_at", sa.Double(), nullable=True),
        sa.Column("dropped", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("notification_destinations_project_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("notification_destinations_pk")),
        sa.UniqueConstraint(
            "project_id", "name", name=op.f("notification_destinations_project_id_name_uq")
        ),
    )
    op.create_index(
        op.f("notification_destinations_next_send_at_ix"),
        "notification_destinations",
        ["next_send_at"],
        unique=False,
    )
    op.create_table(
        "quality_starts",
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("quality_starts_project_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("project_id", name=op.f("quality_starts_pk")),
    )
    op.create_table(
        "reviews",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("repository", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("head_sha", sa.Text(), nullable=False),
        sa.Column("base_sha", sa.Text(), nullable=True),
        sa.Column("pull", sa.Text(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("trigger", sa.Text(), nullable=False),
        sa.Column("started_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("finished_at", sa.Double(), nullable=True),
        sa.Column("next_at", sa.Double(), nullable=True),
        sa.Column("turns", sa.Integer(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("files_read", sa.Integer(), nullable=True),
        sa.Column("rejected", sa.Integer(), nullable=True),
        sa.Column("truncated", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("reviews_project_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("reviews_pk")),
    )
    op.create_index(op.f("reviews_next_at_ix"), "reviews", ["next_at"], unique=False)
    op.create_index(
        "reviews_one_per_head",
        "reviews",
        ["repository", "number", "head_sha"],
        unique=True,
        sqlite_where=sa.text("status IN ('queued', 'scanning', 'publishing', 'published')"),
        postgresql_where=sa.text("status IN ('queued', 'scanning', 'publishing', 'published')"),
    )
    op.create_index(
        op.f("reviews_project_id_created_at_id_ix"),
        "reviews",
        ["project_id", "created_at", "id"],
        unique=False,
    )
    op.create_index(
        op.f("reviews_repository_number_ix"), "reviews", ["repository", "number"], unique=False
    )
    op.create_table(
        "runner_calls",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("runner_id", sa.String(length=36), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("wanted_until", sa.Double(), nullable=False),
        sa.Column("request", sa.LargeBinary(), nullable=True),
        sa.Column("reply", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["runner_id"],
            ["runners.id"],
            name=op.f("runner_calls_runner_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("runner_calls_pk")),
    )
    op.create_index(op.f("runner_calls_runner_id_ix"), "runner_calls", ["runner_id"], unique=False)
    op.create_index(
        op.f("runner_calls_wanted_until_ix"), "runner_calls", ["wanted_until"], unique=False
    )
    op.create_table(
        "sarif_uploads",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("uploaded_at", sa.Double(), nullable=False),
        sa.Column("report", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("sarif_uploads_project_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("sarif_uploads_pk")),
    )
    op.create_index(
        op.f("sarif_uploads_project_id_uploaded_at_ix"),
        "sarif_uploads",
        ["project_id", "uploaded_at"],
        unique=False,
    )
    op.create_table(
        "scan_replies",
        sa.Column("scan_id", sa.String(length=36), nullable=False),
        sa.Column("prompt", sa.Text(), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("scan_replies_project_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("scan_id", "prompt", name=op.f("scan_replies_pk")),
    )
    op.create_table(
        "scans",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("link_id", sa.String(length=36), nullable=False),
        sa.Column("repository_id", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("waiting_reason", sa.Text(), nullable=True),
        sa.Column("failure_code", sa.Text(), nullable=True),
        sa.Column("failure_detail", sa.Text(), nullable=True),
        sa.Column("base_sha", sa.Text(), nullable=True),
        sa.Column("head_sha", sa.Text(), nullable=True),
        sa.Column("roots", sa.Text(), nullable=False),
        sa.Column("truncated", sa.Boolean(), nullable=False),
        sa.Column("rejected", sa.Integer(), nullable=False),
        sa.Column("requested_at", sa.Double(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=True),
        sa.Column("completed_at", sa.Double(), nullable=True),
        sa.Column("due_at", sa.Double(), nullable=True),
        sa.Column("claims", sa.Integer(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name=op.f("scans_project_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("scans_pk")),
    )
    op.create_index(op.f("scans_due_at_ix"), "scans", ["due_at"], unique=False)
    op.create_index(
        "scans_one_unfinished",
        "scans",
        ["project_id"],
        unique=True,
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index(
        op.f("scans_project_id_requested_at_id_ix"),
        "scans",
        ["project_id", "requested_at", "id"],
        unique=False,
    )
    op.create_table(
        "slack_channels",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("workspace_id", sa.String(length=36), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("reports_per_day", sa.Integer(), nullable=False),
        sa.Column("reports_per_person", sa.Integer(), nullable=False),
        sa.Column("bound_at", sa.Double(), nullable=False),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("slack_channels_project_id_fk"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["workspace_id"],
            ["slack_workspaces.id"],
            name=op.f("slack_channels_workspace_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("slack_channels_pk")),
    )
    op.create_table(
        "forge_members",
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("person_id", sa.String(length=36), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("confirmed_at", sa.Double(), nullable=False),
        sa.Column("check_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id", "person_id"],
            ["members.project_id", "members.person_id"],
            name=op.f("forge_members_project_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("project_id", "person_id", name=op.f("forge_members_pk")),
    )
    op.create_index(op.f("forge_members_check_at_ix"), "forge_members", ["check_at"], unique=False)
    op.create_table(
        "notification_outbox",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("destination_id", sa.String(length=36), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("issue_id", sa.String(length=36), nullable=False),
        sa.Column("queued_at", sa.Double(), nullable=False),
        sa.Column("notice", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["destination_id"],
            ["notification_destinations.id"],
            name=op.f("notification_outbox_destination_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("number", name=op.f("notification_outbox_pk")),
    )
    op.create_index(
        op.f("notification_outbox_destination_id_number_ix"),
        "notification_outbox",
        ["destination_id", "number"],
        unique=False,
    )
    op.create_table(
        "review_findings",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("review_id", sa.String(length=36), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("finding", sa.Text(), nullable=False),
        sa.Column("excerpt", sa.Text(), nullable=True),
        sa.Column("published", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["review_id"],
            ["reviews.id"],
            name=op.f("review_findings_review_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("review_findings_pk")),
    )
    op.create_index(
        op.f("review_findings_review_id_ix"), "review_findings", ["review_id"], unique=False
    )
    op.create_table(
        "aikido_issues",
        sa.Column("connection_id", sa.String(length=36), nullable=False),
        sa.Column("aikido_id", sa.BigInteger(), nullable=False),
        sa.Column("fate", sa.Text(), nullable=False),
        sa.Column("issue_id", sa.String(length=36), nullable=True),
        sa.Column("is_open", sa.Boolean(), nullable=False),
        sa.Column("silenced", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["connection_id"],
            ["aikido_connections.id"],
            name=op.f("aikido_issues_connection_id_fk"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["issue_id"], ["issues.id"], name=op.f("aikido_issues_issue_id_fk"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("connection_id", "aikido_id", name=op.f("aikido_issues_pk")),
    )
    op.create_index(op.f("aikido_issues_issue_id_ix"), "aikido_issues", ["issue_id"], unique=False)
    op.create_table(
        "build_failures",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("issue_id", sa.String(length=36), nullable=False),
        sa.Column("deployment_id", sa.String(length=36), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("commit_sha", sa.Text(), nullable=True),
        sa.Column("last_good", sa.Text(), nullable=True),
        sa.Column("log", sa.Text(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("trusted", sa.Boolean(), nullable=True),
        sa.Column("failed_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["issue_id"], ["issues.id"], name=op.f("build_failures_issue_id_fk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("build_failures_project_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("build_failures_pk")),
    )
    op.create_index(
        op.f("build_failures_issue_id_ix"), "build_failures", ["issue_id"], unique=False
    )
    op.create_index(
        op.f("build_failures_project_id_commit_sha_ix"),
        "build_failures",
        ["project_id", "commit_sha"],
        unique=False,
    )
    op.create_index(
        op.f("build_failures_project_id_failed_at_id_ix"),
        "build_failures",
        ["project_id", "failed_at", "id"],
        unique=False,
    )
    op.create_table(
        "scan_findings",
        sa.Column("scan_id", sa.String(length=36), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("finding", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("fate", sa.Text(), nullable=False),
        sa.Column("issue_id", sa.String(length=36), nullable=True),
        sa.ForeignKeyConstraint(
            ["issue_id"], ["issues.id"], name=op.f("scan_findings_issue_id_fk"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["scan_id"], ["scans.id"], name=op.f("scan_findings_scan_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("scan_id", "position", name=op.f("scan_findings_pk")),
    )
    op.create_index(op.f("scan_findings_issue_id_ix"), "scan_findings", ["issue_id"], unique=False)
    op.create_table(
        "slack_mentions",
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("workspace_id", sa.String(length=36), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("channel_id", sa.Text(), nullable=False),
        sa.Column("ts", sa.Text(), nullable=False),
        sa.Column("thread_ts", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("sealed_message", sa.Text(), nullable=True),
        sa.Column("queued_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("issue_id", sa.String(length=36), nullable=True),
        sa.Column("ignored", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["issue_id"], ["issues.id"], name=op.f("slack_mentions_issue_id_fk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("slack_mentions_project_id_fk"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["workspace_id"],
            ["slack_workspaces.id"],
            name=op.f("slack_mentions_workspace_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("slack_mentions_pk")),
    )
    op.create_index(
        op.f("slack_mentions_channel_id_queued_at_ix"),
        "slack_mentions",
        ["channel_id", "queued_at"],
        unique=False,
    )
    op.create_index(
        op.f("slack_mentions_channel_id_ts_ix"), "slack_mentions", ["channel_id", "ts"], unique=True
    )
    op.create_index(op.f("slack_mentions_due_at_ix"), "slack_mentions", ["due_at"], unique=False)
    op.create_index(
        op.f("slack_mentions_issue_id_ix"), "slack_mentions", ["issue_id"], unique=False
    )
    op.create_table(
        "told_issues",
        sa.Column("issue_id", sa.String(length=36), nullable=False),
        sa.Column("project_id", sa.String(length=36), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("told", sa.Text(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=True),
        sa.Column("discloses", sa.Boolean(), nullable=False),
        sa.Column("demonstrated", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["issue_id"], ["issues.id"], name=op.f("told_issues_issue_id_fk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
            name=op.f("told_issues_project_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("issue_id", name=op.f("told_issues_pk")),
    )
    op.create_index(
        op.f("told_issues_key_channel_project_id_ix"),
        "told_issues",
        ["key", "channel", "project_id"],
        unique=True,
    )
    op.create_table(
        "milestones",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("run_id", sa.String(length=36), nullable=True),
        sa.Column("issue_id", sa.String(length=36), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("codes", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("position", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["issue_id"], ["issues.id"], name=op.f("milestones_issue_id_fk"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("milestones_run_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("number", name=op.f("milestones_pk")),
    )
    op.create_index(
        op.f("milestones_issue_id_number_ix"), "milestones", ["issue_id", "number"], unique=False
    )
    op.create_index(op.f("milestones_position_ix"), "milestones", ["position"], unique=False)
    op.create_index(
        op.f("milestones_run_id_number_ix"), "milestones", ["run_id", "number"], unique=False
    )
    op.create_table(
        "review_fixes",
        sa.Column("run_id", sa.String(length=36), nullable=False),
        sa.Column("review_id", sa.String(length=36), nullable=False),
        sa.Column("delivery", sa.Text(), nullable=False),
        sa.Column("finding_ids", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["review_id"],
            ["reviews.id"],
            name=op.f("review_fixes_review_id_fk"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("review_fixes_run_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name=op.f("review_fixes_pk")),
    )
    op.create_index(op.f("review_fixes_review_id_ix"), "review_fixes", ["review_id"], unique=False)
    op.create_table(
        "run_targets",
        sa.Column("run_id", sa.String(length=36), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("branch", sa.Text(), nullable=False),
        sa.Column("head", sa.Text(), nullable=False),
        sa.Column("asked_for", sa.Text(), nullable=False),
        sa.Column("commit", sa.Text(), nullable=True),
        sa.Column("why_stacked", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("run_targets_run_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name=op.f("run_targets_pk")),
    )
    op.create_table(
        "scan_deploys",
        sa.Column("deployment_id", sa.String(length=36), nullable=False),
        sa.Column("scan_id", sa.String(length=36), nullable=False),
        sa.ForeignKeyConstraint(
            ["deployment_id"],
            ["deployments.id"],
            name=op.f("scan_deploys_deployment_id_fk"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["scan_id"], ["scans.id"], name=op.f("scan_deploys_scan_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("deployment_id", name=op.f("scan_deploys_pk")),
    )
    op.create_index(op.f("scan_deploys_scan_id_ix"), "scan_deploys", ["scan_id"], unique=False)
    op.create_table(
        "slack_replies",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("mention_id", sa.String(length=36), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("queued_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["mention_id"],
            ["slack_mentions.id"],
            name=op.f("slack_replies_mention_id_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("slack_replies_pk")),
    )
    op.create_index(op.f("slack_replies_due_at_ix"), "slack_replies", ["due_at"], unique=False)
    op.create_index(
        op.f("slack_replies_mention_id_subject_ix"),
        "slack_replies",
        ["mention_id", "subject"],
        unique=True,
    )
    op.create_table(
        "transcripts",
        sa.Column("run_id", sa.String(length=36), nullable=False),
        sa.Column("id", sa.String(length=36), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("exchange", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("transcripts_run_id_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "id", name=op.f("transcripts_pk")),
    )
    op.create_index(op.f("transcripts_time_ix"), "transcripts", ["time"], unique=False)
    op.create_index(
        "handovers_held",
        "handovers",
        ["run_id"],
        unique=False,
        sqlite_where=sa.text("held_workflows IS NOT NULL"),
        postgresql_where=sa.text("held_workflows IS NOT NULL"),
    )
