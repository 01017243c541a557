"""The accounts by which the instance reaches forges. Their credentials can't be read back."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Connection, bindparam, delete, select, update

from darner.forges import connections
from darner.forges.accounts import login_of
from darner.forges.choice import open_forge
from darner.forges.interface import Forge
from darner.projects.access import Caller
from darner.projects.audit import DARNER, Actor, audit
from darner.projects.forge.clients import remove_client
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.secret_stamps import note_change
from darner.store.columns import new_id
from darner.store.database import upsert
from darner.store.tables.forges import forge_accounts, forge_polls
from darner.store.tables.projects import repository_links

WEBHOOK_PATH = "/webhooks/forge"

_WITH_ID = select(forge_accounts).filter_by(id=bindparam("id"))


@dataclass(frozen=True)
class Account:
    id: str
    kind: str
    url: str
    login: str
    sealed_connection: str
    sealed_webhook_secret: str
    created_at: float


def forge_of(instance: Instance, link: Link) -> Forge | None:
    """None for a repository that git alone reaches. The forge is shared: never close it."""
    with instance.database.read() as connection:
        account = account_of(connection, link)
    return forge_through(instance, account, link.full_name) if account else None


@lru_cache(maxsize=1024)
def forge_through(instance: Instance, account: Account, full_name: str) -> Forge:
    """Kept, since it holds an App's token and the ETags that make polling free."""
    return open_forge(credential_of(instance, account), full_name)


def credential_of(instance: Instance, account: Account) -> connections.Connection:
    return connections.load_connection(instance.vault.open(account.sealed_connection))


def account_of(connection: Connection, link: Link) -> Account | None:
    row = connection.execute(_WITH_ID, {"id": link.forge_account_id}).first()
    return Account(**row._asdict()) if row else None


def all_accounts(connection: Connection) -> Sequence[Account]:
    """Oldest first."""
    rows = connection.execute(select(forge_accounts).order_by("created_at", "login"))
    return [Account(**row._asdict()) for row in rows]


def account_secrets(instance: Instance, connection: Connection) -> list[str]:
    values = []
    for account in all_accounts(connection):
        given = credential_of(instance, account)
        key = given.private_key if isinstance(given, connections.GitHubApp) else given.token
        values += [key, instance.vault.open(account.sealed_webhook_secret)]
    return values


def add_account(
    instance: Instance, credential: connections.Connection, by: Caller | Actor = DARNER
) -> Account:
    """Saved only once the forge has accepted it."""
    return save_account(instance, credential, login_of(credential), by)


def save_account(
    instance: Instance,
    credential: connections.Connection,
    login: str,
    by: Caller | Actor = DARNER,
    webhook_secret: str | None = None,
) -> Account:
    """A new credential for a known login replaces the old. Its links and webhook secret stay."""
    sealed = instance.vault.seal(connections.dump_connection(credential))
    key = {"url": credential.url, "login": login}
    changes = {"kind": credential.kind, "sealed_connection": sealed}
    secret = instance.vault.seal(webhook_secret or secrets.token_hex(24))
    with instance.database.write() as connection:
        new = upsert(connection, forge_accounts).values(
            id=new_id(), sealed_webhook_secret=secret, created_at=instance.now(), **key, **changes
        )
        saved = new.on_conflict_do_update(index_elements=[*key], set_=changes)
        account = Account(**connection.execute(saved.returning(forge_accounts)).one()._asdict())
        note_change(connection, None)
        shown = key | {"kind": account.kind}
        audit(connection, by, "forge.add", instance.now(), target=login, after=shown)
        # A poll that backed off from the old credential tries this one at once.
        served = select(repository_links.c.project_id).filter_by(forge_account_id=account.id)
        waiting = update(forge_polls).where(forge_polls.c.project_id.in_(served))
        connection.execute(waiting.values(next_at=0, checked_at=0))
    return account


def remove_account(connection: Connection, by: Caller | Actor, account_id: str, now: float) -> None:
    """Its projects stay linked, with no forge."""
    remove_client(connection, by, account_id, now)
    removed = delete(forge_accounts).filter_by(id=account_id)
    for row in connection.execute(removed.returning(*forge_accounts.c["url", "login"])).all():
        audit(connection, by, "forge.remove", now, target=row.login, before=row._asdict())
    note_change(connection, None)
