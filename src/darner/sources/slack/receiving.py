"""Stores a delivery, which may then be acknowledged. Nothing here waits for Slack or a model."""

import json
import logging
from collections.abc import Collection
from types import SimpleNamespace
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection, select, update

from darner.projects.instance import Instance
from darner.records.problem import Problem
from darner.records.refusals import Unauthenticated
from darner.records.times import MINUTE
from darner.sources.slack.manifest import SlackMode
from darner.sources.slack.rules import Ignored, ignored_at_once
from darner.sources.slack.shapes import Mention
from darner.sources.slack.workspaces import secret_of
from darner.store.columns import new_id
from darner.store.database import upsert
from darner.store.tables.slack import slack_channels, slack_mentions, slack_workspaces

MAX_BODY_BYTES = 2**20
_FRESH_FOR = 5 * MINUTE

_log = logging.getLogger(__name__)


def take_request(instance: Instance, timestamp: str, signature: str, body: bytes) -> str | None:
    """Gives the challenge, when Slack is trying the address."""
    signers = _signers(instance, timestamp, signature, body)
    try:
        payload = json.loads(body)
        challenge = payload.get("challenge")
    except (ValueError, AttributeError, RecursionError):
        raise Problem("The delivery is not a JSON object.", "Send it as Slack does.") from None
    take_event(instance, signers, payload)
    return ascii(challenge)[1:-1] if isinstance(challenge, str) else None


def take_event(instance: Instance, workspace_ids: Collection[str], payload: dict[str, Any]) -> None:
    """`workspace_ids` are those that it is known to be from: one app can be in several."""
    mention = _mention_in(payload.get("event"))
    heard = update(slack_workspaces).where(slack_workspaces.c.id.in_(workspace_ids))
    with instance.database.write() as connection:
        connection.execute(heard.values(last_heard_at=instance.now()))
        ignored = mention and _store(instance, connection, workspace_ids, mention)
    if mention and ignored:
        log_ignored(mention.channel, mention.ts, ignored)


def log_ignored(channel_id: str, ts: str, why: Ignored) -> None:
    _log.info("Slack's mention %s in %s starts nothing. %s", ts, channel_id, why.message)


def _signers(instance: Instance, timestamp: str, signature: str, body: bytes) -> list[str]:
    with instance.database.read() as connection:
        by_events = select(slack_workspaces.c.id).filter_by(mode=SlackMode.EVENTS)
        known = connection.scalars(by_events).all()
    if not known:
        raise _refusal("No workspace is connected for events.", "Run `darner slack connect`.")
    is_time = timestamp.isdecimal() and len(timestamp) < 13
    if not is_time or abs(instance.now() - int(timestamp)) > _FRESH_FOR:
        raise _refusal(
            "Its timestamp is missing, or over five minutes off.", "Check the server's clock."
        )
    from slack_sdk.signature import SignatureVerifier

    clock: Any = SimpleNamespace(now=instance.now)
    signers = [
        one
        for one in known
        if (secret := secret_of(instance, one, "signing_secret"))
        and SignatureVerifier(secret, clock).is_valid(body, timestamp, signature)
    ]
    if not signers:
        raise _refusal("Its signature is wrong.", "Connect again, with the app's signing secret.")
    return signers


def _refusal(why: str, remedy: str) -> Unauthenticated:
    refusal = Unauthenticated(f"A delivery from Slack was refused. {why}", remedy)
    _log.warning("%s", refusal)
    return refusal


def _mention_in(event: object) -> Mention | None:
    if not isinstance(event, dict) or event.get("type") != "app_mention":
        return None
    try:
        return Mention.model_validate(event)
    except ValidationError as invalid:
        field = invalid.errors()[0]["loc"][:1]
        _log.warning("A mention from Slack starts nothing. Its %s cannot be read.", *field)
        return None


def _store(
    instance: Instance, connection: Connection, workspace_ids: Collection[str], mention: Mention
) -> Ignored | None:
    """A message is known by its channel and time, whichever event or connection brings it."""
    bound = select(slack_channels, slack_workspaces.c.bot_user_id).join(slack_workspaces)
    own = slack_channels.c.id == mention.channel, slack_workspaces.c.id.in_(workspace_ids)
    if (channel := connection.execute(bound.where(*own)).first()) is None:
        return Ignored.UNBOUND
    if ignored := ignored_at_once(mention, channel.bot_user_id):
        return ignored
    row = upsert(connection, slack_mentions).values(
        id=new_id(),
        workspace_id=channel.workspace_id,
        project_id=channel.project_id,
        channel_id=channel.id,
        ts=mention.ts,
        thread_ts=mention.thread_ts or mention.ts,
        user_id=mention.user,
        sealed_message=instance.vault.seal(json.dumps(mention.model_dump(exclude_defaults=True))),
        queued_at=instance.now(),
        due_at=instance.now(),
    )
    is_new = connection.scalar(row.on_conflict_do_nothing().returning(slack_mentions.c.id))
    return None if is_new else Ignored.REPEAT
