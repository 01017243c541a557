"""Takes a webhook. All that one can do is to bring its repository's next poll forward."""

from collections.abc import Mapping

from sqlalchemy import delete, select, update

from darner.forges.webhooks import BadSignature, Delivery, read_delivery
from darner.projects.forge.accounts import Account, all_accounts
from darner.projects.instance import Instance
from darner.records.refusals import Unauthenticated
from darner.records.times import DAY
from darner.store.database import upsert
from darner.store.tables.forges import forge_polls, webhook_deliveries
from darner.store.tables.projects import repository_links


def take_webhook(instance: Instance, headers: Mapping[str, str], body: bytes) -> bool:
    """False for a repeat. A poll that is backing off keeps its time."""
    account, delivery = _verified(instance, headers, body)
    now, seen = instance.now(), webhook_deliveries.c
    with instance.database.write() as connection:
        connection.execute(delete(webhook_deliveries).where(seen.received_at < now - DAY))
        row = {"account_id": account.id, "id": delivery.id, "received_at": now}
        new = upsert(connection, webhook_deliveries).values(row).on_conflict_do_nothing()
        if connection.scalar(new.returning(seen.id)) is None:
            return False
        linked = select(repository_links.c.project_id).filter_by(
            forge_account_id=account.id, repository_id=delivery.repository_id
        )
        polls = update(forge_polls).where(forge_polls.c.project_id.in_(linked))
        connection.execute(polls.filter_by(failures=0).values(next_at=now))
    return True


def _verified(
    instance: Instance, headers: Mapping[str, str], body: bytes
) -> tuple[Account, Delivery]:
    """Each account has its own secret, so the signature says whose the delivery is."""
    with instance.database.read() as connection:
        accounts = all_accounts(connection)
    for account in accounts:
        try:
            secret = instance.vault.open(account.sealed_webhook_secret)
            return account, read_delivery(secret, headers, body)
        except BadSignature:
            continue
    raise Unauthenticated(
        "The webhook's signature is wrong.", "Set the secret that `darner forge add` prints."
    )
