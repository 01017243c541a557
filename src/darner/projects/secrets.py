"""The values that darner must never show, send to a model or commit. They can't be read back."""

import os
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import lru_cache

from sqlalchemy import Connection, bindparam, delete, select

from darner.projects.access import Caller
from darner.projects.audit import audit
from darner.projects.credentials import credentials_seen_by
from darner.projects.forge.accounts import account_secrets
from darner.projects.instance import Instance
from darner.projects.secret_stamps import note_change
from darner.records.problem import Problem
from darner.records.refusals import NotFound
from darner.redaction.environment import secret_values
from darner.redaction.exact import MIN_LENGTH, exact_forms, url_passwords
from darner.redaction.redactor import Redactor
from darner.store.database import put
from darner.store.tables.projects import projects, repository_links, secrets
from darner.store.tables.sentry import sentry_connections

MAX_SECRETS = 500

_STAMP = select(projects.c.secrets_stamp).where(projects.c.id == bindparam("project_id"))


def redactor_for(instance: Instance, project_id: str) -> Redactor:
    """Shared between callers until a secret changes, which costs one row's read to notice."""
    with instance.database.read() as connection:
        stamp = connection.scalar(_STAMP, {"project_id": project_id})
    return _redactor(instance, project_id, stamp)


@lru_cache(maxsize=256)
def _redactor(instance: Instance, project_id: str, _stamp: str | None) -> Redactor:
    return Redactor(known_secrets(instance, project_id), cache=instance.configuration.cache)


def known_secrets(instance: Instance, project_id: str) -> list[str]:
    """The project's secret values and stored credentials, and the server's own secrets."""
    with instance.database.read() as connection:
        named = select(secrets.c.sealed_value).filter_by(project_id=project_id)
        values = [instance.vault.open(sealed) for sealed in connection.scalars(named)]
        linked = select(repository_links.c.sealed_login).filter_by(project_id=project_id)
        if sealed := connection.scalar(linked):
            login = instance.vault.open(sealed)
            user, _, password = login.partition(":")
            values += [password or user, b64encode(login.encode()).decode()]
        pair = sentry_connections.c.sealed_token, sentry_connections.c.sealed_webhook_secret
        for row in connection.execute(select(*pair).filter_by(project_id=project_id)):
            values += map(instance.vault.open, filter(None, row))
        values += account_secrets(instance, connection)
        values += credentials_seen_by(instance, connection, project_id)
    return [*values, *secret_values(os.environ)]


def set_secrets(
    instance: Instance, project_id: str, values: Mapping[str, str], by: Caller | None = None
) -> None:
    """All of them, or none. The audit log names `by`."""
    for name, value in values.items():
        if not exact_forms(value):
            part = "The password in" if url_passwords(value) else "The value of"
            raise Problem(
                f"{part} {name} has fewer than {MIN_LENGTH} characters.",
                "Hiding so short a value would garble code and logs: make it longer.",
            )
    with instance.database.write() as connection:
        note_change(connection, project_id)
        for name, value in values.items():
            row = {"sealed_value": instance.vault.seal(value), "updated_at": instance.now()}
            put(connection, secrets, project_id=project_id, name=name, **row)
            if by:
                audit(
                    connection, by, "secret.set", instance.now(), project_id=project_id, target=name
                )
        if len(secret_names(connection, project_id)) > MAX_SECRETS:
            raise Problem(f"A project holds {MAX_SECRETS} secrets at most.", "Delete some first.")


def secret_names(connection: Connection, project_id: str) -> Sequence[tuple[str, float]]:
    """Each with the time that it was last set."""
    own = select(secrets.c.name, secrets.c.updated_at).filter_by(project_id=project_id)
    return [(name, updated_at) for name, updated_at in connection.execute(own.order_by("name"))]


def delete_secret(connection: Connection, project_id: str, name: str) -> None:
    note_change(connection, project_id)
    if not connection.execute(delete(secrets).filter_by(project_id=project_id, name=name)).rowcount:
        raise NotFound(f"The project has no secret named {name}.", "See `darner secrets list`.")
