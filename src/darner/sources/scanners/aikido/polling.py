"""Polls the connections that are due, at a pace that Aikido's rate limit allows."""

import logging
from typing import Any

from sqlalchemy import select, update

from darner.projects.credentials import credential
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.records.problem import Problem
from darner.records.times import MINUTE
from darner.sources.failed_polls import backoff, problem_of, retry_after, saved_error
from darner.sources.scanners.addresses import is_same_repository
from darner.sources.scanners.aikido.client import Aikido
from darner.sources.scanners.aikido.connections import Connected, credential_name
from darner.sources.scanners.aikido.following import Poll
from darner.store.tables.scanners import aikido_connections

POLL_SECONDS = 5 * MINUTE
# A workspace gets about 20 calls a minute, and darner is not its only client.
SECONDS_A_CALL = 10
LEASE_SECONDS = 15 * MINUTE

_saved = aikido_connections.c
_log = logging.getLogger(__name__)


def poll_aikido(instance: Instance) -> None:
    """Periodic. Projects may share a workspace, so each server has one poll at a time."""
    if not (connected := _claim(instance)):
        return None
    with Aikido.at(connected.server, instance.now) as aikido:
        try:
            has_more = _poll(instance, connected, aikido)
        except Exception as failure:
            return _failed(instance, connected, aikido.calls, problem_of(failure, connected.server))
    now = instance.now()
    outcome = {"polled_at": now, "failures": 0, "last_error": None}
    sooner = {"poll_at": now} if has_more else {}
    return _release(instance, connected, aikido.calls * SECONDS_A_CALL, outcome | sooner)


def _claim(instance: Instance) -> Connected | None:
    now = instance.now()
    is_due = _saved.poll_at <= now, _saved.not_before <= now
    ready = select(aikido_connections).where(*is_due)
    with instance.database.read() as connection:
        if not (due := connection.execute(ready.order_by(_saved.poll_at).limit(1)).first()):
            return None
    with instance.database.write() as connection:
        # Locked in one order, so of two workers the second sees the first one's lease.
        shared = select(_saved.id).filter_by(server=due.server).order_by(_saved.id)
        connection.execute(shared.with_for_update(key_share=True)).all()
        if not (claimed := connection.execute(ready.filter_by(id=due.id)).first()):
            return None
        leased = update(aikido_connections).values(not_before=now + LEASE_SECONDS)
        connection.execute(leased.filter_by(server=due.server))
        own = update(aikido_connections).filter_by(id=due.id)
        connection.execute(own.values(poll_at=now + POLL_SECONDS, heard=[]))
    return claimed


def _poll(instance: Instance, connected: Connected, aikido: Aikido) -> bool:
    with instance.database.read() as connection:
        link = link_of(connection, connected.project_id)
        client_id, secret = (
            credential(instance, connection, credential_name(connected.project_id, part))
            for part in ("client_id", "client_secret")
        )
    if not (link and is_same_repository(link.url, connected.link_url) and client_id and secret):
        raise Problem(
            f"The project's repository is no longer {connected.repository_name}.",
            "Connect Aikido again.",
        )
    aikido.sign_in(client_id, secret)
    return Poll(instance, connected, link, aikido).run()


def _failed(instance: Instance, connected: Connected, calls: int, problem: Problem) -> None:
    asked, error = retry_after(problem), saved_error(instance, connected.project_id, problem)
    now, wait = instance.now(), backoff(connected.failures + 1, asked)
    _log.warning("Polling Aikido for project %s failed: %s", connected.project_id, error["message"])
    outcome = {"failures": connected.failures + 1, "last_error": error, "poll_at": now + wait}
    _release(instance, connected, max(calls * SECONDS_A_CALL, wait if asked else 0), outcome)


def _release(
    instance: Instance, connected: Connected, rest: float, outcome: dict[str, Any]
) -> None:
    with instance.database.write() as connection:
        rested = update(aikido_connections).values(not_before=instance.now() + rest)
        connection.execute(rested.filter_by(server=connected.server))
        connection.execute(update(aikido_connections).filter_by(id=connected.id).values(outcome))
