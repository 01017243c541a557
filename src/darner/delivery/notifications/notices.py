"""Which milestones are worth telling, and what is told of each."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from darner.delivery.pulls.rows import opened_of, pull_of
from darner.issues.milestones import Mark, Milestone
from darner.records.notifications import Topic
from darner.records.stops import MergeStop
from darner.store.database import among
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs

_TOPICS = {
    Mark.PULL_OPENED: Topic.PULL_REQUEST_OPENED,
    Mark.APPROVAL_NEEDED: Topic.APPROVAL_NEEDED,
    Mark.HELD_BY_WORKFLOWS: Topic.HELD,
    Mark.CI_HELD: Topic.HELD,
    Mark.MERGE_HELD: Topic.HELD,
    Mark.MERGE_STOPPED: Topic.HELD,
    Mark.RESOLVED: Topic.RESOLVED,
    Mark.REGRESSED: Topic.REGRESSED,
}
_TITLE = select(runs.c.title).where(runs.c.id == bindparam("run"))


@dataclass(frozen=True)
class Notice:
    """One thing that happened. Its texts have not passed the redactor yet."""

    topic: Topic
    time: float
    issue_id: str
    issue_title: str
    environment: str
    run_id: str | None = None
    run_title: str | None = None
    pull_number: int | None = None
    pull_url: str | None = None
    codes: tuple[str, ...] = ()
    reason: str = ""


def topic_of(milestone: Milestone) -> Topic | None:
    """A fix that a person has taken over waits for nobody."""
    return None if MergeStop.HANDED_OFF in milestone.codes else _TOPICS.get(milestone.kind)


def notices_of(connection: Connection, told: Sequence[Milestone]) -> list[tuple[str, Notice]]:
    """Each with its project's id."""
    facts = select(*issues.c["id", "title", "environment"])
    concerned = among(connection, issues.c.id, {one.issue_id for one in told})
    known = {issue.id: issue for issue in connection.execute(facts.where(concerned))}
    notices = []
    for one in told:
        if not ((issue := known.get(one.issue_id)) and (topic := topic_of(one))):
            continue
        pull = pull_of(connection, one.run_id) if one.run_id else None
        notice = Notice(
            topic,
            one.time,
            issue.id,
            issue.title,
            issue.environment,
            run_id=one.run_id,
            run_title=connection.scalar(_TITLE, {"run": one.run_id}) if one.run_id else None,
            pull_number=pull.number if pull else None,
            pull_url=opened_of(pull).url if pull else None,
            codes=one.codes,
            reason=one.detail,
        )
        notices.append((one.project_id, notice))
    return notices
