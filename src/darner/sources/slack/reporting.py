"""Makes an issue and a run of each stored mention, or tells its thread why not."""

import json
from typing import Any

from sqlalchemy import Connection, delete, select, update

from darner.issues.told import Told, record_told
from darner.projects.audit import Actor, audit
from darner.projects.instance import Instance
from darner.projects.projects import lock_project
from darner.projects.secrets import redactor_for
from darner.records.excerpts import one_line
from darner.records.statuses import IN_PROGRESS, Channel, RunStatus
from darner.records.times import DAY
from darner.runs.reasons import NoRun
from darner.runs.starting import start_told
from darner.sources.slack.channels import ChannelRow, binding_of, reporters_in
from darner.sources.slack.outcomes import about_pull, about_run
from darner.sources.slack.receiving import log_ignored
from darner.sources.slack.replies import Reply, queue_reply
from darner.sources.slack.rules import Ignored, Standing, ignored_author, ignored_for_now
from darner.sources.slack.shapes import Message, User
from darner.sources.slack.turns import Turn, take_turns
from darner.sources.slack.web_api import Slack
from darner.sources.slack.words import Words, words_of
from darner.sources.slack.workspaces import slack_of
from darner.store.tables.runs import runs
from darner.store.tables.slack import slack_mentions

_PAGES = 5
# How long a mention that made no issue is remembered, against repeats.
_KEPT_FOR = 7 * DAY
_ANSWER = "answer"


def take_reports(instance: Instance) -> None:
    own = slack_mentions.c
    queue = select(own.id, own.id.label("mention_id")).order_by(own.due_at, own.ts)
    take_turns(instance, slack_mentions, queue, _report, _give_up)


def _report(turn: Turn) -> None:
    instance, mention = turn.instance, turn.mention
    slack = slack_of(instance, turn.workspace.id)
    user = slack.read(User, "users.info", "user", user=mention.user_id)
    ignored = ignored_author(user, turn.workspace.team_id)
    words = None if ignored else _words(slack, turn)
    with turn.ending() as connection:
        lock_project(connection, mention.project_id)
        if (channel := binding_of(connection, mention)) is None:
            _ignore(connection, turn, Ignored.UNBOUND)
        elif not (words and words.title):
            _ignore(connection, turn, ignored or Ignored.EMPTY)
        else:
            _report_if_due(connection, turn, channel, user, words)


def _words(slack: Slack, turn: Turn) -> Words:
    instance, mention, thread = turn.instance, turn.mention, []
    if mention.thread_ts != mention.ts:
        before = {"channel": mention.channel_id, "ts": mention.thread_ts, "latest": mention.ts}
        thread = list(slack.each(Message, "conversations.replies", "messages", _PAGES, **before))
    message = Message.model_validate(json.loads(instance.vault.open(mention.sealed_message)))
    hide = redactor_for(instance, mention.project_id).text
    return words_of(message, thread, turn.workspace.bot_user_id, hide)


def _report_if_due(
    connection: Connection, turn: Turn, channel: ChannelRow, user: User, words: Words
) -> None:
    mention, now = turn.mention, turn.instance.now()
    thread = {"channel_id": channel.id, "thread_ts": mention.thread_ts}
    reported = select(slack_mentions.c.issue_id).filter_by(project_id=channel.project_id, **thread)
    is_live = runs.c.status.in_((*IN_PROGRESS, RunStatus.PR_OPEN))
    found = select(runs.c.id, runs.c.status).where(runs.c.issue_id.in_(reported), is_live)
    live = connection.execute(found).all()
    opened = next((run.id for run in live if run.status == RunStatus.PR_OPEN), None)
    standing = Standing(
        reporters=reporters_in(connection, channel.id, now),
        reports_per_day=channel.reports_per_day,
        reports_per_person=channel.reports_per_person,
        is_under_way=bool(live),
        has_open_pull=bool(opened),
    )
    if ignored := ignored_for_now(standing, mention.user_id):
        _ignore(connection, turn, ignored, opened)
    else:
        _start(connection, turn, channel, f"{one_line(user.name or user.id, 80)} on Slack", words)


def _start(connection: Connection, turn: Turn, channel: ChannelRow, by: str, words: Words) -> None:
    instance, mention, now = turn.instance, turn.mention, turn.instance.now()
    told = Told(
        channel=Channel.SLACK,
        key=f"{turn.workspace.team_id}/{channel.id}/{mention.ts}",
        title=words.title,
        text=words.context,
        own_words=words.own,
        url=_permalink(turn),
        sighting=mention.ts,
    )
    recorded = record_told(connection, channel.project_id, told, now)
    started, issue_id = start_told(connection, recorded, now, by), recorded.issue_id
    if isinstance(started, NoRun):
        text = f"This is recorded, but no run started. {started.message}"
        reply = Reply(text, "See the issue", f"{instance.url}/issues/{issue_id}")
    else:
        text = "darner is looking into this, and will post the outcome here."
        reply = about_run(instance, text, started)
    queue_reply(connection, mention.id, _ANSWER, reply, now)
    _close(connection, turn, issue_id=issue_id)
    where: dict[str, Any] = {"project_id": channel.project_id, "target": f"#{channel.name}"}
    audit(connection, Actor(by), "slack.report", now, **where, target_id=issue_id)


def _ignore(connection: Connection, turn: Turn, why: Ignored, opened: str | None = None) -> None:
    """`opened` is the run whose pull request the answer links to."""
    mention, now = turn.mention, turn.instance.now()
    same = {"channel_id": mention.channel_id, "user_id": mention.user_id, "ignored": why}
    today = select(slack_mentions.c.id).filter_by(**same)
    today = today.where(slack_mentions.c.queued_at > now - DAY).limit(1)
    # An outsider must not be able to fill a channel with darner's replies.
    if why.remedy and not (why is Ignored.OUTSIDER and connection.scalar(today)):
        text = f"{why.message} {why.remedy}"
        reply = about_pull(connection, text, opened) if opened else Reply(text)
        queue_reply(connection, mention.id, _ANSWER, reply, now)
    _close(connection, turn, ignored=why)
    log_ignored(mention.channel_id, mention.ts, why)


def _give_up(connection: Connection, turn: Turn) -> None:
    _ignore(connection, turn, Ignored.GIVEN_UP)


def _close(connection: Connection, turn: Turn, **columns: Any) -> None:
    own = update(slack_mentions).filter_by(id=turn.mention.id)
    connection.execute(own.values(sealed_message=None, **columns))
    idle = {"channel_id": turn.mention.channel_id, "issue_id": None, "due_at": None}
    is_old = slack_mentions.c.queued_at < turn.mention.queued_at - _KEPT_FOR
    connection.execute(delete(slack_mentions).filter_by(**idle).where(is_old))


def _permalink(turn: Turn) -> str:
    mention, site = turn.mention, turn.workspace.site_url.rstrip("/")
    link = f"{site}/archives/{mention.channel_id}/p{mention.ts.replace('.', '')}"
    return link if mention.thread_ts == mention.ts else f"{link}?thread_ts={mention.thread_ts}"
