"""Which milestones a report's thread hears of, and in what words."""

from sqlalchemy import Connection, select

from darner.delivery.pulls.rows import opened_of, pull_of
from darner.issues.milestone_feed import has_unread, take_unread
from darner.issues.milestones import Mark, Milestone
from darner.projects.instance import Instance
from darner.records.failures import FailureCode
from darner.records.statuses import RunTrigger
from darner.sources.slack.replies import Reply, queue_reply
from darner.store.database import among
from darner.store.tables.runs import runs
from darner.store.tables.slack import slack_mentions

_READER = "slack"
_BATCHES = 20

_OF_PULL = {
    Mark.PULL_OPENED: "A pull request is ready for a person to review.",
    Mark.PULL_MERGED: "The pull request was merged, which resolves this report.",
    Mark.PULL_CLOSED: "The pull request was closed without merging.",
}
_NO_FIX = "darner opened no pull request."
# Each is followed by its code's message, if it has one.
_OF_RUN = {
    Mark.APPROVAL_NEEDED: "A change is ready, and needs a maintainer's approval before it opens.",
    Mark.HELD_BY_WORKFLOWS: "A change is ready, and is held for the project's owner.",
    Mark.WAITING: "This will take longer.",
    **dict.fromkeys((Mark.COMPLETED, Mark.NOT_ELIGIBLE, Mark.FAILED, Mark.CANCELLED), _NO_FIX),
    **dict.fromkeys((Mark.DECLINED, Mark.APPROVAL_EXPIRED), _NO_FIX),
}
_LONG_WAITS = {
    FailureCode.SPEND_LIMIT,
    FailureCode.PULL_REQUEST_LIMIT,
    FailureCode.FEATURE_PAUSED,
    FailureCode.FEATURE_UNAVAILABLE,
    FailureCode.RUNNER_UNAVAILABLE,
}


def queue_outcomes(instance: Instance) -> None:
    for _ in range(_BATCHES):
        with instance.database.read() as connection:
            if not has_unread(connection, _READER):
                return
        with instance.database.write() as connection:
            _queue_next(instance, connection)


def about_run(instance: Instance, text: str, run_id: str) -> Reply:
    return Reply(text, "See the run", f"{instance.url}/runs/{run_id}")


def about_pull(connection: Connection, text: str, run_id: str) -> Reply:
    pull = pull_of(connection, run_id)
    return Reply(text, f"Pull request #{pull.number}", opened_of(pull).url) if pull else Reply(text)


def _queue_next(instance: Instance, connection: Connection) -> None:
    news = list(filter(_is_news, take_unread(connection, _READER)))
    concerned = among(connection, slack_mentions.c.issue_id, {one.issue_id for one in news})
    reports = select(slack_mentions.c.issue_id, slack_mentions.c.id).where(concerned)
    mentions = {row.issue_id: row.id for row in connection.execute(reports)}
    for one in news:
        if not (one.run_id and one.issue_id in mentions):
            continue
        # A revision is asked for on the pull request, and answered there.
        if (
            connection.scalar(select(runs.c.trigger).filter_by(id=one.run_id))
            == RunTrigger.REVISION
        ):
            continue
        if one.kind in _OF_PULL:
            reply = about_pull(connection, _OF_PULL[one.kind], one.run_id)
        else:
            why = one.detail if one.codes else ""
            reply = about_run(instance, f"{_OF_RUN[one.kind]} {why}".strip(), one.run_id)
        subject = " ".join((one.run_id, one.kind, *one.codes))
        queue_reply(connection, mentions[one.issue_id], subject, reply, instance.now())


def _is_news(milestone: Milestone) -> bool:
    if milestone.kind is Mark.WAITING:
        return not _LONG_WAITS.isdisjoint(milestone.codes)
    return milestone.kind in _OF_PULL or milestone.kind in _OF_RUN
