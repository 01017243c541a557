"""Sentry's webhook. It only brings a poll forward: nothing that it says is believed."""

from contextlib import suppress

from sqlalchemy import select, update

from darner.errors.flaw import Unreadable
from darner.errors.formats.values import as_record, decode_json
from darner.projects.instance import Instance
from darner.records.refusals import Unauthenticated
from darner.records.signatures import is_signed
from darner.sources.sentry.answers import as_id
from darner.store.tables.sentry import sentry_connections, sentry_issues

WEBHOOK_PATH = "/webhooks/sentry"
MAX_BODY_BYTES = 2 * 2**20


def wake(instance: Instance, signature: str, body: bytes) -> None:
    """An integration has one address for all its projects, so its secret picks the connections."""
    secret = sentry_connections.c.sealed_webhook_secret
    with instance.database.read() as connection:
        hooked = connection.execute(select(sentry_connections.c.id, secret).where(secret != ""))
        sealed = {row.id: row.sealed_webhook_secret for row in hooked}
    ids = [one for one in sealed if is_signed(body, signature, instance.vault.open(sealed[one]))]
    if not ids:
        raise Unauthenticated(
            "The webhook's signature is wrong.",
            "Give the integration's client secret to `darner sentry connect --webhook`.",
        )
    woken = update(sentry_connections).where(sentry_connections.c.id.in_(ids))
    named = update(sentry_issues).where(sentry_issues.c.connection_id.in_(ids))
    named = named.filter_by(sentry_id=_issue_named(body))
    with instance.database.write() as connection:
        connection.execute(woken.values(poll_at=instance.now()))
        connection.execute(named.values(checked_at=0))


def _issue_named(body: bytes) -> str | None:
    with suppress(Unreadable):
        data = as_record(as_record(decode_json(body)).get("data"))
        return as_id(as_record(data.get("issue")).get("id"))
    return None
