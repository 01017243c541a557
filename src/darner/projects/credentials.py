"""Keys and tokens that darner uses with other services. Each is encrypted, and hidden as a secret.

A name says whose it is, such as `slack/T024/bot_token`. With no project, it is the instance's.
"""

from sqlalchemy import Connection, delete, select

from darner.projects.instance import Instance
from darner.projects.secret_stamps import note_change
from darner.store.database import put
from darner.store.tables.projects import credentials


def keep_credential(
    instance: Instance, connection: Connection, name: str, value: str, project_id: str | None = None
) -> None:
    row = {"project_id": project_id, "sealed_value": instance.vault.seal(value)}
    put(connection, credentials, name=name, **row)
    note_change(connection, project_id)


def credential(instance: Instance, connection: Connection, name: str) -> str | None:
    sealed = connection.scalar(select(credentials.c.sealed_value).filter_by(name=name))
    return instance.vault.open(sealed) if sealed else None


def forget_credentials(connection: Connection, prefix: str) -> None:
    named = credentials.c.name.startswith(prefix, autoescape=True)
    connection.execute(delete(credentials).where(named))


def credentials_seen_by(instance: Instance, connection: Connection, project_id: str) -> list[str]:
    owner = credentials.c.project_id
    own = select(credentials.c.sealed_value).where(owner.is_(None) | (owner == project_id))
    return [instance.vault.open(sealed) for sealed in connection.scalars(own)]
