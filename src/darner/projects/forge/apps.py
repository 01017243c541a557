"""Creates a GitHub App in three steps: a link, a form that GitHub takes, and the way back."""

import secrets
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, insert

from darner.forges import interface
from darner.projects.access import Caller, require_operator
from darner.projects.audit import DARNER, audit
from darner.projects.forge.accounts import WEBHOOK_PATH, save_account
from darner.projects.forge.clients import CALLBACK_PATH, NewClient, save_client
from darner.projects.instance import Instance
from darner.projects.people.tokens import digest
from darner.records.refusals import Forbidden
from darner.records.times import HOUR, MINUTE
from darner.store.tables.forges import app_setups

FORM_PATH = "/forges/github/new"
RETURN_PATH = "/forges/github/created"
INSTALLED_PATH = "/setup/repository"

_LINK, _STATE = "link", "state"
# GitHub's code lasts an hour.
_LIVES = {_LINK: 15 * MINUTE, _STATE: HOUR}


@dataclass(frozen=True)
class AppForm:
    action: str
    manifest: dict[str, object]


def begin_app(
    instance: Instance, caller: Caller, url: str, organization: str | None, name: str | None
) -> tuple[str, float]:
    """A link that works once, and when it expires. An App's name is unique on its server."""
    require_operator(caller)
    name = name or f"darner-{secrets.token_hex(3)}"
    _manifest(instance, name)
    setup, now = {"url": url, "organization": organization, "name": name}, instance.now()
    with instance.database.write() as connection:
        connection.execute(delete(app_setups).where(app_setups.c.expires_at <= now))
        key = _issue(connection, _LINK, setup, now)
        audit(connection, caller, "forge.begin_app", now, target=name, after=setup)
    return f"{instance.url}{FORM_PATH}?key={key}", now + _LIVES[_LINK]


def app_form(instance: Instance, key: str) -> AppForm:
    from darner.forges.github.manifest import form_url

    with instance.database.write() as connection:
        setup = _spend(connection, _LINK, key, instance.now())
        state = _issue(connection, _STATE, setup, instance.now())
    action = form_url(setup["url"], state, setup["organization"])
    return AppForm(action, _manifest(instance, setup["name"]))


def finish_app(instance: Instance, state: str, code: str) -> str:
    """Stores the App, and gives the page where its owner installs it.

    What comes back from there can be forged, so darner asks GitHub for each installation.
    """
    from darner.forges.github.manifest import convert_code

    with instance.database.write() as connection:
        setup = _spend(connection, _STATE, state, instance.now())
    try:
        app = convert_code(setup["url"], code)
    except interface.Unavailable:
        # The App exists by now, and reloading the page is the only way to its key.
        with instance.database.write() as connection:
            connection.execute(insert(app_setups).values(setup))
        raise
    account = save_account(instance, app.connection, f"{app.slug}[bot]", DARNER, app.webhook_secret)
    client = NewClient(client_id=app.client_id, client_secret=app.client_secret)
    with instance.database.write() as connection:
        save_client(instance, connection, DARNER, account.id, client)
    return app.install_url


def _manifest(instance: Instance, name: str) -> dict[str, object]:
    from darner.forges.github.manifest import app_manifest

    home = instance.url
    pages = {"callback_urls": [home + CALLBACK_PATH], "setup_url": home + INSTALLED_PATH}
    return app_manifest(name, home, home + RETURN_PATH, home + WEBHOOK_PATH) | pages


def _issue(connection: Connection, step: str, setup: dict[str, Any], now: float) -> str:
    key = secrets.token_urlsafe(32)
    own = {"sha256": digest(key), "step": step, "expires_at": now + _LIVES[step]}
    connection.execute(insert(app_setups).values(setup | own))
    return key


def _spend(connection: Connection, step: str, key: str, now: float) -> dict[str, Any]:
    own = delete(app_setups).filter_by(sha256=digest(key), step=step)
    row = connection.execute(own.where(app_setups.c.expires_at > now).returning(app_setups)).first()
    if row is None:
        raise Forbidden(
            "This link was used or has expired.",
            "Begin again under Settings, or with `darner forge create-app`.",
        )
    return row._asdict()
