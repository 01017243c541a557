"""Sends each destination its messages, one at a time and in order. None waits for another."""

import json
import logging
import threading
from typing import Any

from sqlalchemy import Connection, delete, func, select, update

from darner.delivery.notifications import pacing
from darner.delivery.notifications.addresses import parsed
from darner.delivery.notifications.destinations import (
    DestinationRow,
    audit_target,
    credential_name,
    find_destination,
    notices_under_way,
)
from darner.delivery.notifications.messages import Message
from darner.delivery.notifications.notices import Notice
from darner.delivery.notifications.outbox import (
    READER,
    change_destination,
    drop_notices,
    fill_outbox,
)
from darner.delivery.notifications.posting import Failure, post
from darner.delivery.notifications.signing import signed_headers
from darner.delivery.notifications.slack import slack_body
from darner.issues.milestone_feed import has_unread
from darner.projects.access import Caller, Right, authorise
from darner.projects.audit import audit
from darner.projects.credentials import credential
from darner.projects.instance import Instance
from darner.records.notifications import ABOUT_ISSUES
from darner.records.problem import Problem
from darner.records.storing import from_document
from darner.records.times import MINUTE
from darner.store.tables.notifications import destinations, outbox

# A turn that is cut off, or fails, is taken again after this long.
LEASE_SECONDS = 2 * MINUTE
_STARTED_AT_ONCE = 32

_log = logging.getLogger(__name__)


def send_notifications(instance: Instance) -> list[threading.Thread]:
    """Periodic: starts a turn for each destination that has one due, and waits for none."""
    now = instance.now()
    is_free = func.coalesce(destinations.c.leased_until, 0) <= now
    due = select(destinations.c.id).where(destinations.c.next_send_at <= now, is_free)
    with instance.database.read() as connection:
        has_news = has_unread(connection, READER)
        if not (has_news or connection.scalar(due.limit(1))):
            return []
    with instance.database.write() as connection:
        if has_news:
            fill_outbox(connection, now)
        due = due.order_by(destinations.c.failures, destinations.c.next_send_at)
        chosen = connection.scalars(due.limit(_STARTED_AT_ONCE).with_for_update(skip_locked=True))
        lease = update(destinations).where(destinations.c.id.in_(chosen.all()))
        lease = lease.values(leased_until=now + LEASE_SECONDS)
        taken = connection.execute(lease.returning(destinations)).all()
    threads = [threading.Thread(target=_turn, args=(instance, one), daemon=True) for one in taken]
    for thread in threads:
        thread.start()
    return threads


def send_test(
    instance: Instance, caller: Caller, project_id: str, destination_id: str
) -> str | None:
    """At once, ahead of whatever waits. Gives the error, if there is one."""
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.CONFIGURE)
        destination = find_destination(connection, project_id, destination_id)
    failure = _deliver(instance, destination, Message.of(instance, project_id, []))
    now = instance.now()
    with instance.database.write() as connection:
        change_destination(connection, destination_id, **_outcome(failure, now))
        audit(connection, caller, "notification.test", now, **audit_target(destination))
        if not failure:
            failing = update(destinations).where(destinations.c.failures > 0)
            connection.execute(failing.filter_by(id=destination_id).values(next_send_at=now))
    return failure.error if failure else None


def _turn(instance: Instance, destination: DestinationRow) -> None:
    try:
        if not (ready := _with_message(instance, destination)):
            return
        failure = _deliver(instance, ready, Message.model_validate(ready.message["body"]))
        with instance.database.write() as connection:
            if _still_held(connection, ready):
                _record(connection, ready, failure, instance.now())
    except Exception as fault:
        is_fault = not isinstance(fault, Problem)
        _log.warning("Cannot notify destination %s: %s", destination.id, fault, exc_info=is_fault)


def _with_message(instance: Instance, destination: DestinationRow) -> DestinationRow | None:
    """Its row, with the message to try now. With none, the turn is over."""
    now, columns = instance.now(), dict[str, Any]()
    oldest = now - pacing.KEPT_FOR
    if destination.message and destination.message["queued_at"] > oldest:
        return destination
    own = outbox.c.destination_id == destination.id
    waiting = select(*outbox.c[pacing.Waiting._fields]).where(own, outbox.c.queued_at > oldest)
    with instance.database.read() as connection:
        queue = [pacing.Waiting(*row) for row in connection.execute(waiting.order_by("number"))]
        ready_at = pacing.ready_at(queue, destination.busy_until)
        batch = [one.number for one in pacing.next_batch(queue)] if ready_at <= now else []
        chosen = outbox.c.number.in_(batch)
        rows = connection.execute(select(outbox).where(chosen).order_by("number")).all()
    if rows:
        notices = [from_document(row.notice, Notice) for row in rows]
        body = Message.of(instance, destination.project_id, notices).model_dump()
        columns["message"] = {"body": body, "queued_at": rows[-1].queued_at}
        if rows[0].topic in ABOUT_ISSUES:
            columns["busy_until"] = pacing.busy_after(destination.busy_until, now)
    with instance.database.write() as connection:
        if not _still_held(connection, destination):
            return None
        drop_notices(connection, destination.id, outbox.c.queued_at <= oldest)
        connection.execute(delete(outbox).where(chosen))
        change_destination(connection, destination.id, **_given_up(destination) | columns)
        if rows:
            return find_destination(connection, destination.project_id, destination.id)
        # What was queued since the read may be about a run.
        is_as_read = _count(connection, destination) == len(queue)
        _end_turn(connection, destination, ready_at if is_as_read else now)
    return None


def _deliver(instance: Instance, destination: DestinationRow, message: Message) -> Failure | None:
    with instance.database.read() as connection:
        url, secret = (
            credential(instance, connection, credential_name(destination.id, part))
            for part in ("url", "secret")
        )
    if url is None:
        return Failure("It was removed.")
    body = json.dumps(message.model_dump() if secret else slack_body(message)).encode()
    now = instance.now()
    headers = signed_headers(secret, message.id, body, now) if secret else {}
    return post(parsed(url), body, headers, now, may_be_private=destination.may_be_private)


def _record(
    connection: Connection, destination: DestinationRow, failure: Failure | None, now: float
) -> None:
    columns, failures = _outcome(failure, now), destination.failures + 1
    if failure and not pacing.is_hopeless(failure.status, failures):
        again = now + pacing.pause_after(failures, failure.retry_after)
        columns |= {"failures": failures, "next_send_at": again, "leased_until": None}
        return change_destination(connection, destination.id, **columns)
    columns |= _given_up(destination) if failure else {"message": None}
    change_destination(connection, destination.id, **columns)
    return _end_turn(connection, destination, now)


def _outcome(failure: Failure | None, now: float) -> dict[str, Any]:
    if failure:
        return {"last_error": failure.error, "last_error_at": now}
    return {"last_error": None, "last_error_at": None, "last_sent_at": now}


def _given_up(destination: DestinationRow) -> dict[str, Any]:
    return {"message": None, "dropped": destinations.c.dropped + notices_under_way(destination)}


def _still_held(connection: Connection, destination: DestinationRow) -> bool:
    """It locks the row, so nothing is queued for it until the transaction ends."""
    own = select(destinations.c.id).filter_by(id=destination.id)
    own = own.filter_by(leased_until=destination.leased_until)
    return bool(connection.scalar(own.with_for_update()))


def _count(connection: Connection, destination: DestinationRow) -> int:
    own = outbox.c.destination_id == destination.id
    return connection.execute(select(func.count()).where(own)).scalar_one()


def _end_turn(connection: Connection, destination: DestinationRow, next_at: float) -> None:
    """No message is under way."""
    has_more = _count(connection, destination) > 0
    ended = {"next_send_at": next_at if has_more else None, "leased_until": None, "failures": 0}
    change_destination(connection, destination.id, **ended)
