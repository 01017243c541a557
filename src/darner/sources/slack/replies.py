"""Posts darner's replies in their threads, in order and once each."""

from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, exists, select

from darner.projects.instance import Instance
from darner.sources.slack.channels import binding_of, note_error
from darner.sources.slack.shapes import Message
from darner.sources.slack.turns import Turn, take_turns
from darner.sources.slack.web_api import Slack
from darner.sources.slack.workspaces import change_workspace, slack_of
from darner.store.database import upsert
from darner.store.tables.slack import slack_mentions, slack_replies

_PAGES = 5


@dataclass(frozen=True)
class Reply:
    """darner's own fixed words, and perhaps a link. Never a model's, nor a repository's."""

    text: str
    label: str | None = None
    url: str | None = None


def queue_reply(
    connection: Connection, mention_id: str, subject: str, reply: Reply, now: float
) -> None:
    """Nothing is queued if the thread has been told of that subject."""
    row = upsert(connection, slack_replies).values(
        mention_id=mention_id, subject=subject, queued_at=now, due_at=now, **asdict(reply)
    )
    connection.execute(row.on_conflict_do_nothing())


def send_replies(instance: Instance) -> None:
    own, earlier = slack_replies.c, slack_replies.alias().c
    is_ahead = earlier.mention_id == own.mention_id, earlier.id < own.id
    waits = exists().where(*is_ahead, earlier.due_at.is_not(None))
    queue = select(own.id, own.mention_id).join(slack_mentions).where(~waits)
    take_turns(instance, slack_replies, queue.order_by(own.due_at, own.id), _send)


def _send(turn: Turn) -> None:
    with turn.instance.database.read() as connection:
        is_bound = binding_of(connection, turn.mention)
    if is_bound:
        slack = slack_of(turn.instance, turn.workspace.id)
        if turn.row.tries == 1 or not _is_posted(slack, turn):
            slack.call("chat.postMessage", json=_message(turn))
    with turn.ending() as connection:
        if is_bound:
            change_workspace(connection, turn.workspace.id, last_error=None)
            note_error(connection, turn.mention.channel_id, None)


def _is_posted(slack: Slack, turn: Turn) -> bool:
    """Slack takes no key against repeats, and an earlier try may have got through unanswered."""
    mention = turn.mention
    thread = {"channel": mention.channel_id, "ts": mention.thread_ts, "oldest": mention.ts}
    since = slack.each(
        Message, "conversations.replies", "messages", _PAGES, include_all_metadata=True, **thread
    )
    mark = _mark(turn)
    return any((one.metadata or {}).get("event_payload") == mark for one in since)


def _mark(turn: Turn) -> dict[str, str]:
    return {"mention": turn.mention.id, "subject": turn.row.subject}


def _message(turn: Turn) -> dict[str, Any]:
    """Rich text is shown as it is: nothing in it mentions anyone."""
    reply = turn.row
    parts = [{"type": "text", "text": reply.text + " " * bool(reply.url)}]
    if reply.url:
        parts.append({"type": "link", "url": reply.url, "text": reply.label})
    section = {"type": "rich_text_section", "elements": parts}
    return {
        "channel": turn.mention.channel_id,
        "thread_ts": turn.mention.thread_ts,
        "text": reply.text,
        "blocks": [{"type": "rich_text", "elements": [section]}],
        "metadata": {"event_type": "darner_reply", "event_payload": _mark(turn)},
        # A pull request's preview would show its title and the diagnosis.
        "unfurl_links": False,
        "unfurl_media": False,
    }
