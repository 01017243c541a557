"""Projects, and who may use them."""

from sqlalchemy import Boolean, Column, ForeignKey, Integer, Table, Text, UniqueConstraint

from darner.store.columns import Document, Id, Time, Words, metadata

projects = Table(
    "projects",
    metadata,
    # Some Sentry SDKs take only a number in a DSN.
    Column("number", Integer, primary_key=True),
    Column("id", Id, nullable=False, unique=True),
    Column("name", Words, nullable=False, unique=True),
    Column("created_at", Time, nullable=False),
    Column("settings", Document, nullable=False),
    Column("settings_updated_at", Time),
    Column("settings_updated_by", Id),
    # When darner was last turned on from off.
    Column("enabled_at", Time),
    # When the settings last came to let darner merge.
    Column("merging_since", Time),
    # The identity of the repository that it was turned on for. Null: the next one linked.
    Column("enabled_for", Words),
    # New whenever a secret value or a stored credential changes.
    Column("secrets_stamp", Id),
    sqlite_autoincrement=True,
)


def project_column(*, primary_key: bool = False) -> Column[str]:
    owner = ForeignKey("projects.id", ondelete="CASCADE")
    return Column("project_id", Id, owner, nullable=False, primary_key=primary_key)


resources = Table(
    "resources",
    metadata,
    Column("id", Id, primary_key=True),
    project_column(),
    Column("name", Words, nullable=False),
    Column("type", Text, nullable=False),
    Column("root", Words, nullable=False),
    # Set while the repository's darner.toml declares it.
    Column("declared_at", Time),
    Column("deleted_at", Time),
    UniqueConstraint("project_id", "name"),
)

repository_links = Table(
    "repository_links",
    metadata,
    project_column(primary_key=True),
    Column("id", Id, nullable=False),
    Column("identity", Words, nullable=False),
    Column("url", Words, nullable=False),
    Column("full_name", Words, nullable=False),
    Column("production_branch", Words, nullable=False),
    Column("root_directory", Words, nullable=False),
    Column("updated_at", Time, nullable=False),
    # `USER:PASSWORD`, encrypted. It lies beside the address so that it can go to no other.
    Column("sealed_login", Text),
    Column("forge_account_id", Id, ForeignKey("forge_accounts.id", ondelete="SET NULL")),
    Column("repository_id", Words),
    Column("trouble_code", Text),
    Column("trouble", Words),
    Column("trouble_remedy", Words),
)

secrets = Table(
    "secrets",
    metadata,
    project_column(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("sealed_value", Text, nullable=False),
    Column("updated_at", Time, nullable=False),
)

credentials = Table(
    "credentials",
    metadata,
    Column("name", Words, primary_key=True),
    Column("project_id", Id, ForeignKey("projects.id", ondelete="CASCADE")),
    Column("sealed_value", Text, nullable=False),
)

# The key of a DSN. It can only send events, and is shown again on request, so it is not hashed.
intake_keys = Table(
    "intake_keys",
    metadata,
    Column("key", Text, primary_key=True),
    project_column(),
    Column("resource_id", Id, ForeignKey("resources.id", ondelete="CASCADE"), nullable=False),
    Column("browser", Boolean, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("revoked_at", Time),
)

people = Table(
    "people",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Words, nullable=False, unique=True),
    # Runs the instance, and owns every project on it.
    Column("operator", Boolean, nullable=False),
    Column("created_at", Time, nullable=False),
)

members = Table(
    "members",
    metadata,
    project_column(primary_key=True),
    Column("person_id", Id, ForeignKey("people.id", ondelete="CASCADE"), primary_key=True),
    Column("role", Text, nullable=False),
)

# A token is a person's or a project's. With both, it is the person's in that project alone.
tokens = Table(
    "tokens",
    metadata,
    Column("id", Id, primary_key=True),
    Column("sha256", Text, nullable=False, unique=True),
    Column("name", Words, nullable=False),
    Column("person_id", Id, ForeignKey("people.id", ondelete="CASCADE")),
    Column("project_id", Id, ForeignKey("projects.id", ondelete="CASCADE")),
    Column("read_only", Boolean, nullable=False),
    # The owner vouches for the deploys that this token reports.
    Column("trusted_deploys", Boolean, nullable=False),
    Column("created_at", Time, nullable=False),
    Column("expires_at", Time),
    # The sign-in that the server keeps, and keeps renewing, in its own folder.
    Column("renewed", Boolean, nullable=False, default=False),
    # The token that made this one, or made the link that gave it.
    Column("made_by", Id, ForeignKey("tokens.id", ondelete="SET NULL"), index=True),
)

# A link works once, and gives its person a token.
sign_in_links = Table(
    "sign_in_links",
    metadata,
    Column("sha256", Text, primary_key=True),
    Column("person_id", Id, ForeignKey("people.id", ondelete="CASCADE"), nullable=False),
    Column("project_id", Id, ForeignKey("projects.id", ondelete="CASCADE")),
    Column("expires_at", Time, nullable=False),
    Column("token_expires_at", Time, nullable=False),
    Column("made_by", Id, ForeignKey("tokens.id", ondelete="CASCADE")),
)

# What holds for every project: one row for each setting that has been changed.
instance_settings = Table(
    "instance_settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Document, nullable=False),
)
