"""Queues a notice for each destination that wants it."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from darner.delivery.notifications.notices import Notice, notices_of, topic_of
from darner.issues.milestone_feed import take_unread
from darner.records.storing import to_document
from darner.store.tables.notifications import destinations, outbox

READER = "notifications"
# For each destination. Past it, the oldest go.
MAX_WAITING = 10_000


def fill_outbox(connection: Connection, now: float) -> None:
    """Readers of milestones take turns, so the outbox's numbers are in the order of commits."""
    told = list(filter(topic_of, take_unread(connection, READER)))
    own = select(*destinations.c["id", "project_id", "topics"]).order_by(destinations.c.id)
    own = own.where(destinations.c.project_id.in_({one.project_id for one in told}))
    if not (told and (found := connection.execute(own.with_for_update()).all())):
        return
    listening = {destination.project_id for destination in found}
    notices = notices_of(connection, [one for one in told if one.project_id in listening])
    for destination_id, project_id, topics in found:
        if wanted := [one for whose, one in notices if whose == project_id and one.topic in topics]:
            _queue(connection, destination_id, wanted, now)


def drop_notices(connection: Connection, destination_id: str, which: ColumnElement[bool]) -> None:
    doomed = delete(outbox).filter_by(destination_id=destination_id).where(which)
    if count := connection.execute(doomed).rowcount:
        change_destination(connection, destination_id, dropped=destinations.c.dropped + count)


def change_destination(connection: Connection, destination_id: str, **columns: Any) -> None:
    connection.execute(update(destinations).filter_by(id=destination_id).values(columns))


def _queue(
    connection: Connection, destination_id: str, notices: Sequence[Notice], now: float
) -> None:
    rows = [
        {"topic": one.topic, "issue_id": one.issue_id, "notice": to_document(one)}
        for one in notices
    ]
    connection.execute(insert(outbox).values(destination_id=destination_id, queued_at=now), rows)
    newest = select(outbox.c.number).filter_by(destination_id=destination_id)
    surplus = newest.order_by(outbox.c.number.desc()).offset(MAX_WAITING).limit(1)
    drop_notices(connection, destination_id, outbox.c.number <= surplus.scalar_subquery())
    # One that is failing keeps its time.
    healthy = update(destinations).filter_by(id=destination_id, failures=0)
    connection.execute(healthy.values(next_send_at=now))
