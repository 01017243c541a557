"""Aikido's webhook. It only brings a poll forward: nothing that it says is believed."""

import json
import logging
from contextlib import suppress

from sqlalchemy import select, update

from darner.errors.flaw import Unreadable
from darner.errors.formats.values import Record, as_number, as_record, as_time, decode_json
from darner.projects.credentials import credential
from darner.projects.instance import Instance
from darner.records.refusals import Unauthenticated
from darner.records.signatures import is_signed
from darner.sources.scanners.aikido.connections import credential_name
from darner.store.tables.scanners import aikido_connections

FRESH_SECONDS = 30
_MOST_HEARD = 100

_log = logging.getLogger(__name__)


def wake(instance: Instance, signature: str, body: bytes) -> None:
    """A workspace has one secret for all its repositories, so that picks the connections."""
    event, forms = _read(body)
    with instance.database.read() as connection:
        hooked = select(aikido_connections.c.project_id).filter_by(has_webhook=True)
        secrets = {
            project_id: credential(
                instance, connection, credential_name(project_id, "webhook_secret")
            )
            for project_id in connection.scalars(hooked).all()
        }
    signed = [
        one
        for one, secret in secrets.items()
        if any(is_signed(form, signature, secret) for form in forms)
    ]
    if not signed:
        raise _refused("its signature is wrong", "Give its secret to `darner aikido connect`.")
    now, sent_at = instance.now(), as_time(event.get("dispatched_at"))
    if sent_at is None or abs(now - sent_at) > FRESH_SECONDS:
        raise _refused(f"it was not sent in the last {FRESH_SECONDS} s", "Check the clock.")
    if not (number := as_number(as_record(event.get("payload")).get("issue_id"))):
        return
    own = select(aikido_connections).where(aikido_connections.c.project_id.in_(signed))
    with instance.database.write() as connection:
        for row in connection.execute(own.order_by("id").with_for_update(key_share=True)).all():
            heard = [*dict.fromkeys([*row.heard, number])][-_MOST_HEARD:]
            # One that keeps failing keeps to its own pace.
            poll_at = row.poll_at if row.failures else min(row.poll_at, now)
            woken = update(aikido_connections).values(heard=heard, poll_at=poll_at)
            connection.execute(woken.filter_by(id=row.id))


def _read(body: bytes) -> tuple[Record, list[bytes]]:
    """With what may have been signed: Aikido describes signing the JSON as written anew."""
    with suppress(Unreadable, RecursionError):
        event = as_record(decode_json(body))
        anew = json.dumps(event, separators=(",", ":"), ensure_ascii=False)
        return event, [body, anew.encode(errors="replace")]
    return {}, [body]


def _refused(why: str, remedy: str) -> Unauthenticated:
    _log.warning("A webhook from Aikido starts nothing: %s.", why)
    return Unauthenticated(f"The webhook is refused: {why}.", remedy)
