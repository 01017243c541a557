"""Reads a review, and all that decides whether its findings can be fixed."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, select

from darner.projects.access import Caller, Right, authorise, may
from darner.projects.forge.logins import login_on
from darner.projects.links import link_of
from darner.projects.settings import settings_of
from darner.projects.sign_off import sign_off_of
from darner.records.finding import Finding
from darner.records.pulls import Delivery, PullRequest, PullState
from darner.records.refusals import NotFound
from darner.records.statuses import IN_PROGRESS
from darner.records.storing import from_document
from darner.runs.queue import conditions_of
from darner.sources.review.posting import may_show
from darner.sources.review.rules import FixStanding, LiveFix, ReviewStatus
from darner.store.tables.reviews import review_findings, review_fixes, reviews
from darner.store.tables.runs import runs


def review_for(connection: Connection, caller: Caller, review_id: str, right: Right) -> Any:
    """Another project's is refused like one that does not exist."""
    review = connection.execute(select(reviews).filter_by(id=review_id)).first()
    if not (review and caller.role_in(review.project_id)):
        raise NotFound("review not found.", "List them with `darner findings list`.")
    authorise(connection, caller, review.project_id, right)
    return review


def findings_of(connection: Connection, review_id: str) -> Sequence[Any]:
    """Most severe first."""
    own = select(review_findings).filter_by(review_id=review_id)
    return connection.execute(own.order_by("position")).all()


def fixes_of(connection: Connection, review_id: str) -> Sequence[Any]:
    """Oldest first, each with its run's state."""
    known = select(review_fixes, *runs.c["status", "pull_request_state", "started_by"]).join(runs)
    own = known.where(review_fixes.c.review_id == review_id)
    return connection.execute(own.order_by(runs.c.created_at, runs.c.id)).all()


def fix_standing(
    connection: Connection, caller: Caller, review: Any, now: float, *, has_sandbox: bool
) -> FixStanding:
    link, conditions = link_of(connection, review.project_id), conditions_of(connection, now)
    findings, is_published = (
        findings_of(connection, review.id),
        review.status == ReviewStatus.PUBLISHED,
    )
    # A sign-in that a project's owner made can be in anyone's name.
    has_login = link and not caller.project_id and login_on(connection, caller, link)
    return FixStanding(
        settings=settings_of(connection, review.project_id),
        pull=from_document(review.pull, PullRequest),
        reviewed=review.head_sha,
        production_branch=link.production_branch if link else "",
        findings=[row.id for row in findings],
        withheld={row.id for row in findings if is_published and not _is_shown(row, review)},
        fixes=[_live(row) for row in fixes_of(connection, review.id) if _is_live(row)],
        signed_off=sign_off_of(connection) is not None,
        is_linked=bool(link and link.forge_account_id and link.repository_key == review.repository),
        is_published=is_published,
        is_maintainer=may(caller, review.project_id, Right.DECIDE),
        has_forge_login=bool(has_login),
        has_model=conditions.has_model,
        has_sandbox=has_sandbox,
        has_budget=conditions.has_budget,
    )


def _is_shown(row: Any, review: Any) -> bool:
    return row.published and may_show(from_document(row.finding, Finding), private=review.private)


def _is_live(fix: Any) -> bool:
    """One that was merged or committed has moved the head, which refuses every other."""
    return fix.status in IN_PROGRESS or fix.pull_request_state == PullState.OPEN


def _live(fix: Any) -> LiveFix:
    what = fix.run_id, Delivery(fix.delivery), tuple(fix.finding_ids)
    return LiveFix(*what, fix.started_by, in_progress=fix.status in IN_PROGRESS)
