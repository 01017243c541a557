"""Starts the run that fixes some of a review's findings."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, insert, select, update

from darner.issues.state import set_status
from darner.issues.told import Told, record_told
from darner.projects.access import Caller, Right
from darner.projects.audit import audit
from darner.projects.capabilities import has_sandbox
from darner.projects.forge.linking import check_link
from darner.projects.forge.logins import require_can_push
from darner.projects.instance import Instance
from darner.projects.projects import lock_project
from darner.records.finding import Finding
from darner.records.pulls import Delivery, PullRequest, Target
from darner.records.refusals import Conflict, Forbidden, NotFound
from darner.records.statuses import Channel, IssueStatus
from darner.records.storing import from_document
from darner.runs.reasons import NoRun
from darner.runs.starting import start_told
from darner.sources.review.codes import FixCode
from darner.sources.review.pulls import forge_holding, read_pull
from darner.sources.review.rules import chosen, repeated, why_no_fix
from darner.sources.review.standing import findings_of, fix_standing, review_for
from darner.store.tables.reviews import review_fixes, reviews


def ask_for_fix(
    instance: Instance,
    caller: Caller,
    review_id: str,
    delivery: Delivery,
    asked: Sequence[str] = (),
) -> str:
    """The run's id. With no findings `asked`, it takes the most severe of those that are left."""
    with instance.database.read() as connection:
        review = review_for(connection, caller, review_id, Right.DECIDE)
    _refresh(instance, review)
    sandbox = has_sandbox(instance)

    def decide(connection: Connection) -> str | tuple[str, ...]:
        """The run that this request has started before, or else the findings to fix."""
        fresh = review_for(connection, caller, review_id, Right.DECIDE)
        standing = fix_standing(connection, caller, fresh, instance.now(), has_sandbox=sandbox)
        if not set(asked) <= set(standing.findings):
            raise NotFound.of(FixCode.FINDING_NOT_FOUND)
        if fix := repeated(standing, delivery, asked, caller.name):
            return fix.run_id
        if code := why_no_fix(standing, delivery, asked):
            raise (Forbidden if code is FixCode.NO_FORGE_SIGN_IN else Conflict).of(code)
        return chosen(standing, asked)

    # The first decision spares the forge the question of who may push. The second one counts.
    with instance.database.read() as connection:
        if isinstance(outcome := decide(connection), str):
            return outcome
    try:
        require_can_push(instance, caller, review.project_id)
    except Forbidden as refusal:
        raise Forbidden(refusal.cause, refusal.remedy, FixCode.CANNOT_PUSH) from None
    with instance.database.write() as connection:
        lock_project(connection, review.project_id)
        if isinstance(outcome := decide(connection), str):
            return outcome
        return _start(connection, caller, review_id, delivery, outcome, instance.now())


def _refresh(instance: Instance, review: Any) -> None:
    """The pull request may have moved since the last poll, and the repository been made public."""
    forge, link = forge_holding(instance, review)
    check_link(instance, forge, link)
    read_pull(instance, forge, link, review.number)
    private = forge.is_private()
    with instance.database.write() as connection:
        connection.execute(update(reviews).filter_by(id=review.id).values(private=private))


def _start(
    connection: Connection,
    caller: Caller,
    review_id: str,
    delivery: Delivery,
    finding_ids: Sequence[str],
    now: float,
) -> str:
    review = connection.execute(select(reviews).filter_by(id=review_id)).one()
    pull = from_document(review.pull, PullRequest)
    rows = (row for row in findings_of(connection, review_id) if row.id in finding_ids)
    findings = tuple(from_document(row.finding, Finding) for row in rows)
    several = f"{len(findings)} findings in pull request {pull.number}"
    told = Told(
        channel=Channel.REVIEW,
        key=" ".join([review_id, delivery, *finding_ids]),
        title=several if findings[1:] else findings[0].title,
        findings=findings,
        url=pull.url,
        target=Target(pull.number, pull.head_branch, review.head_sha, delivery),
        private=review.private,
    )
    recorded = record_told(connection, review.project_id, told, now)
    # Closing an earlier fix of the same findings has left their issue ignored.
    set_status(connection, recorded.issue_id, IssueStatus.OPEN, now)
    if isinstance(run_id := start_told(connection, recorded, now, caller.name), NoRun):
        raise Conflict(run_id.message, run_id.remedy, run_id.code)
    fix = {"review_id": review_id, "delivery": delivery, "finding_ids": list(finding_ids)}
    connection.execute(insert(review_fixes).values(run_id=run_id, **fix))
    audit(
        connection,
        caller,
        "review.fix",
        now,
        project_id=review.project_id,
        target=f"pull request {pull.number}",
        target_id=review_id,
        after={"run_id": run_id, "delivery": delivery, "findings": len(findings)},
    )
    return run_id
