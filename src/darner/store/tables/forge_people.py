"""People who sign in with a forge's account, and the roles that they have from it."""

from sqlalchemy import Column, ForeignKey, ForeignKeyConstraint, Table, Text, UniqueConstraint

from darner.store.columns import Id, Time, Words, metadata

# darner as an OAuth client of an account's forge. The secret is among the credentials.
forge_clients = Table(
    "forge_clients",
    metadata,
    Column("account_id", Id, ForeignKey("forge_accounts.id", ondelete="CASCADE"), primary_key=True),
    Column("client_id", Words, nullable=False),
)

# The forge's own id for a person, which they have shown by signing in there.
forge_identities = Table(
    "forge_identities",
    metadata,
    Column("url", Words, primary_key=True),
    Column("forge_id", Words, primary_key=True),
    Column("person_id", Id, ForeignKey("people.id", ondelete="CASCADE"), nullable=False),
    UniqueConstraint("person_id", "url"),
)

# A membership that follows the forge, until an owner gives the person another role than this.
forge_members = Table(
    "forge_members",
    metadata,
    Column("project_id", Id, primary_key=True),
    Column("person_id", Id, primary_key=True),
    Column("url", Words, nullable=False),
    Column("role", Text, nullable=False),
    Column("confirmed_at", Time, nullable=False),
    Column("check_at", Time, nullable=False, index=True),
    ForeignKeyConstraint(
        ["project_id", "person_id"], ["members.project_id", "members.person_id"], ondelete="CASCADE"
    ),
)
