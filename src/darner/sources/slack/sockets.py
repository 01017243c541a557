"""Socket Mode. One worker at a time holds each workspace's socket, under a lease."""

import atexit
import logging
import threading
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from sqlalchemy import select, update

from darner.projects.instance import Instance
from darner.records.problem import Problem
from darner.sources.slack.receiving import take_event
from darner.sources.slack.web_api import SlackError
from darner.sources.slack.workspaces import slack_of
from darner.store.columns import new_id
from darner.store.tables.slack import slack_workspaces

if TYPE_CHECKING:
    from slack_sdk.socket_mode import SocketModeClient
    from slack_sdk.socket_mode.client import BaseSocketModeClient
    from slack_sdk.socket_mode.request import SocketModeRequest

# Slack's second retry comes after a minute, by when another worker has taken over.
LEASE_SECONDS = 30
RETRY_SECONDS = 30
_RENEW_SECONDS = 10
_LOOK_SECONDS = 0.25

_log = logging.getLogger(__name__)


def hold_slack_sockets(instance: Instance) -> list[threading.Thread]:
    """Periodic: starts a thread for each socket that nobody holds."""
    now, holder = instance.now(), new_id()
    is_due = slack_workspaces.c.socket_due_at <= now
    with instance.database.read() as connection:
        if not connection.scalar(select(slack_workspaces.c.id).where(is_due).limit(1)):
            return []
    lease = update(slack_workspaces).where(is_due).returning(slack_workspaces.c.id)
    with instance.database.write() as connection:
        taken = lease.values(socket_holder=holder, socket_due_at=now + LEASE_SECONDS)
        holds = [(instance, one, holder) for one in connection.scalars(taken)]
    threads = [threading.Thread(target=_hold, args=one, daemon=True) for one in holds]
    for thread in threads:
        thread.start()
    return threads


def _hold(instance: Instance, workspace_id: str, holder: str) -> None:
    """Until the socket drops, or the lease is another's."""

    def put_off(seconds: float, **columns: Any) -> bool:
        held = update(slack_workspaces).filter_by(id=workspace_id, socket_holder=holder)
        with instance.database.write() as connection:
            changed = held.values(socket_due_at=instance.now() + seconds, **columns)
            return bool(connection.execute(changed).rowcount)

    def let_go() -> None:
        with suppress(Problem):
            put_off(1, socket_holder=None)

    client = None
    # So that nobody waits for the lease after a restart.
    atexit.register(let_go)
    try:
        client = _client(instance, workspace_id)
        client.connect()
        if not client.is_connected():
            raise Problem("Slack's socket cannot be opened.", "Check the server's network.")
        renew_at = 0.0
        # Slack replaces a connection every few hours, which the SDK does under this lock.
        while client.connect_operation_lock.locked() or client.is_connected():
            if (now := instance.now()) >= renew_at:
                if not put_off(LEASE_SECONDS, socket_error=None):
                    return
                renew_at = now + _RENEW_SECONDS
            time.sleep(_LOOK_SECONDS)
        let_go()
    except Problem as problem:
        _log.warning("Cannot listen to Slack: %s", problem)
        wait = problem.wait if isinstance(problem, SlackError) else 0
        # If the database is what failed, the lease runs out instead.
        with suppress(Problem):
            put_off(max(wait, RETRY_SECONDS), socket_holder=None, socket_error=str(problem))
    finally:
        atexit.unregister(let_go)
        if client:
            client.close()


def _client(instance: Instance, workspace_id: str) -> "SocketModeClient":
    from slack_sdk.socket_mode import SocketModeClient

    slack = slack_of(instance, workspace_id, "app_token")
    address, web = slack.call("apps.connections.open").get("url"), slack.client
    client = SocketModeClient(
        web.token or "", web.logger, web, auto_reconnect_enabled=False, concurrency=2
    )
    client.wss_uri = address
    client.socket_mode_request_listeners.append(partial(_hear, instance, workspace_id))
    return client


def _hear(
    instance: Instance,
    workspace_id: str,
    client: "BaseSocketModeClient",
    request: "SocketModeRequest",
) -> None:
    """What is not acknowledged, Slack sends again."""
    try:
        take_event(instance, [workspace_id], request.payload)
        client.send_socket_mode_response({"envelope_id": request.envelope_id})
    except Exception as fault:
        is_fault = not isinstance(fault, Problem)
        _log.warning("A delivery from Slack was not taken: %s", fault, exc_info=is_fault)
