"""The OAuth clients by which people sign in with a forge. Each belongs to a forge account."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Connection, delete, select

from darner.forges.connections import forge_behind
from darner.forges.oauth import OAuthClient
from darner.projects.access import Caller
from darner.projects.audit import Actor, audit
from darner.projects.credentials import credential, forget_credentials, keep_credential
from darner.projects.instance import Instance
from darner.records.refusals import NotFound
from darner.store.database import put
from darner.store.tables.forge_people import forge_clients
from darner.store.tables.forges import forge_accounts

CALLBACK_PATH = "/login/forge/callback"

_Word = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]{8,200}$")]


class NewClient(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    client_id: _Word
    client_secret: _Word = Field(repr=False)


@dataclass(frozen=True)
class SignInForge:
    account_id: str
    kind: str
    url: str
    client_id: str

    @property
    def name(self) -> str:
        return "Gitea" if forge_behind(self.kind) == "gitea" else "GitHub"

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


def sign_in_forges(connection: Connection) -> list[SignInForge]:
    """One for each server that has a client: its newest account's."""
    known = select(*forge_accounts.c["id", "kind", "url"], forge_clients.c.client_id)
    rows = connection.execute(known.join(forge_clients).order_by("created_at", "login"))
    return [
        *{row.url: SignInForge(row.id, row.kind, row.url, row.client_id) for row in rows}.values()
    ]


def client_of(instance: Instance, connection: Connection, account_id: str) -> OAuthClient:
    for forge in sign_in_forges(connection):
        if forge.account_id == account_id:
            return OAuthClient(
                forge_behind(forge.kind),
                forge.url,
                forge.client_id,
                credential(instance, connection, _secret_name(account_id)) or "",
                instance.url + CALLBACK_PATH,
            )
    raise NotFound("Nobody signs in with that forge here.", "Ask an owner for a sign-in link.")


def save_client(
    instance: Instance, connection: Connection, by: Caller | Actor, account_id: str, new: NewClient
) -> None:
    """No forge can try a client without a person, so the first sign-in is its check."""
    url, shown = _url_of(connection, account_id), {"client_id": new.client_id}
    put(connection, forge_clients, account_id=account_id, **shown)
    keep_credential(instance, connection, _secret_name(account_id), new.client_secret)
    audit(connection, by, "forge.set_client", instance.now(), target=url, after=shown)


def remove_client(connection: Connection, by: Caller | Actor, account_id: str, now: float) -> None:
    url = _url_of(connection, account_id)
    if connection.execute(delete(forge_clients).filter_by(account_id=account_id)).rowcount:
        forget_credentials(connection, _secret_name(account_id))
        audit(connection, by, "forge.clear_client", now, target=url)


def _url_of(connection: Connection, account_id: str) -> str:
    if url := connection.scalar(select(forge_accounts.c.url).filter_by(id=account_id)):
        return str(url)
    raise NotFound("There is no such forge account.", "See `darner forge list`.")


def _secret_name(account_id: str) -> str:
    return f"forge/{account_id}/client_secret"
