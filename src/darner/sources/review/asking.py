"""The ways to ask for a review: in a comment, and in person."""

import logging
from dataclasses import dataclass

from sqlalchemy import Connection, func, insert, select, update

from darner.forges.interface import Forge
from darner.forges.mentions import has_command
from darner.forges.records import Commented, Happening, Reviewed
from darner.projects.access import Caller, Right, authorise
from darner.projects.audit import Actor, audit
from darner.projects.binding import BlockerCode
from darner.projects.forge.accounts import forge_of
from darner.projects.forge.linking import check_link
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.settings import settings_of
from darner.records.codes import Code
from darner.records.pulls import PullRequest
from darner.records.refusals import Conflict
from darner.records.statuses import RunTrigger
from darner.records.storing import to_document
from darner.records.times import DAY
from darner.runs.queue import conditions_of
from darner.sources.forge.eligibility import why_ignored
from darner.sources.forge.handled import mark_handled
from darner.sources.forge.requests import asking_of
from darner.sources.review.codes import Reason, ReviewCode
from darner.sources.review.pulls import read_pull
from darner.sources.review.rules import UNDER_WAY, ReviewStanding, ReviewStatus, why_no_review
from darner.store.columns import new_id
from darner.store.locks import Lock, take_turn
from darner.store.tables.reviews import reviews

# These refuse only a new scan, so a commit that has had its scan gets past them.
_OF_SPENDING = (ReviewCode.DAILY_LIMIT, ReviewCode.NO_MODEL, ReviewCode.NO_BUDGET)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Request:
    link: Link
    pull: PullRequest
    private: bool
    trigger: RunTrigger
    by: Caller | Actor

    @property
    def head(self) -> dict[str, object]:
        where = {"repository": self.link.repository_key, "number": self.pull.number}
        return where | {"head_sha": self.pull.head_commit}


def as_review_request(happening: Happening, login: str) -> Commented | Reviewed | None:
    """The happening on a pull request, if it asks for a review. `login` is darner's."""
    if isinstance(happening, Commented | Reviewed) and has_command(happening.text, login, "review"):
        return happening
    return None


def hear_review_request(
    instance: Instance, forge: Forge, link: Link, asked: Commented | Reviewed
) -> None:
    """A maintainer's refused request is kept with its reason. A stranger's is only logged."""
    if code := why_ignored(asking_of(forge, asked)):
        _log.info("No review of %s#%d: %s", link.full_name, asked.number, code)
        return
    request = _read(instance, forge, link, asked.number, RunTrigger.COMMAND, Actor(asked.by.login))
    now = instance.now()
    with instance.database.write() as connection:
        # Its own mark, since the same comment may also ask something of darner's pull request.
        if not mark_handled(connection, link.project_id, f"{asked.id} review", now):
            return
        if isinstance(code_or_id := _take(connection, request, now), Code):
            _log.info("No review of %s#%d: %s", link.full_name, asked.number, code_or_id)
            refused = {"reason": Reason.of(code_or_id).model_dump(), "finished_at": now}
            _add(connection, request, now, status=ReviewStatus.NOT_ELIGIBLE, **refused)


def ask_for_review(instance: Instance, caller: Caller, project_id: str, number: int) -> str:
    """The id of the review of the pull request's head, which may have been there before."""
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.DECIDE)
        link = link_of(connection, project_id)
    if not (link and (forge := forge_of(instance, link))):
        raise Conflict.of(BlockerCode.FORGE_REQUIRED)
    check_link(instance, forge, link)
    request = _read(instance, forge, link, number, RunTrigger.PERSON, caller)
    with instance.database.write() as connection:
        if isinstance(code_or_id := _take(connection, request, instance.now()), Code):
            raise Conflict.of(code_or_id)
        return code_or_id


def _read(
    instance: Instance,
    forge: Forge,
    link: Link,
    number: int,
    trigger: RunTrigger,
    by: Caller | Actor,
) -> _Request:
    pull = read_pull(instance, forge, link, number)
    return _Request(link, pull, forge.is_private(), trigger, by)


def _take(connection: Connection, request: _Request, now: float) -> str | Code:
    take_turn(connection, Lock.FIX_REQUESTS)
    project_id = request.link.project_id
    earlier = connection.execute(select(reviews).filter_by(**request.head)).all()
    stands = next((r for r in earlier if r.status in (*UNDER_WAY, ReviewStatus.PUBLISHED)), None)
    if stands and stands.project_id == project_id:
        return str(stands.id)
    scanned = [r.id for r in earlier if r.project_id == project_id and r.files_read is not None]
    code = why_no_review(_standing(connection, request, now, reviewed_elsewhere=bool(stands)))
    if scanned and code in (None, *_OF_SPENDING):
        again = {"status": ReviewStatus.PUBLISHING, "next_at": now, "attempts": 0}
        failed = update(reviews).filter_by(id=scanned[0])
        connection.execute(failed.values(reason=None, finished_at=None, **again))
        review_id = str(scanned[0])
    elif code:
        return code
    else:
        review_id = _add(connection, request, now, status=ReviewStatus.QUEUED, next_at=now)
    pull = f"pull request {request.pull.number}"
    audit(
        connection,
        request.by,
        "review.start",
        now,
        project_id=project_id,
        target=pull,
        target_id=review_id,
    )
    return review_id


def _standing(
    connection: Connection, request: _Request, now: float, *, reviewed_elsewhere: bool
) -> ReviewStanding:
    """Projects that share a repository hear the same comments, so their reviews count together."""
    recent = select(func.count()).where(
        reviews.c.repository == request.link.repository_key,
        reviews.c.created_at > now - DAY,
        reviews.c.status != ReviewStatus.NOT_ELIGIBLE,
    )
    conditions = conditions_of(connection, now)
    return ReviewStanding(
        settings=settings_of(connection, request.link.project_id),
        trigger=request.trigger,
        pull=request.pull,
        reviewed_elsewhere=reviewed_elsewhere,
        recent_reviews=connection.execute(recent).scalar_one(),
        has_model=conditions.has_model,
        has_budget=conditions.has_budget,
    )


def _add(connection: Connection, request: _Request, now: float, **columns: object) -> str:
    connection.execute(
        insert(reviews).values(
            id=(review_id := new_id()),
            project_id=request.link.project_id,
            pull=to_document(request.pull),
            private=request.private,
            trigger=request.trigger,
            started_by=request.by.name,
            created_at=now,
            **request.head,
            **columns,
        )
    )
    return review_id
