"""The periodic work for Slack."""

from sqlalchemy import select

from darner.projects.instance import Instance
from darner.sources.slack.outcomes import queue_outcomes
from darner.sources.slack.replies import send_replies
from darner.sources.slack.reporting import take_reports
from darner.store.tables.slack import slack_workspaces


def answer_slack(instance: Instance) -> None:
    """With no workspace, it costs one read."""
    with instance.database.read() as connection:
        if not connection.scalar(select(slack_workspaces.c.id).limit(1)):
            return
    take_reports(instance)
    queue_outcomes(instance)
    send_replies(instance)
