"""The two steps of a review. Findings are saved between them, so posting again pays nothing."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial

from sqlalchemy import insert, update

from darner.fixing.shelf import Shelf, clip_line
from darner.git import mirror
from darner.git.diffs import lines_shown
from darner.git.repository import Repository
from darner.policy.files.committed_secrets import learn_committed_secrets
from darner.projects.forge.linking import check_link
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.mirrors import fetch_repository, mirror_of, mirrored, remote_for
from darner.projects.secrets import redactor_for
from darner.records import refusals
from darner.records.finding import Finding
from darner.records.storing import from_document, to_document
from darner.records.times import MINUTE
from darner.records.tree import Tree
from darner.runs.claim import Wait
from darner.scanning.comparing import since_merge_base
from darner.sources.paid_scans.running import reason_to_wait, scan_within_budgets
from darner.sources.review.codes import ReviewCode
from darner.sources.review.posting import posting_of
from darner.sources.review.pulls import forge_holding, read_pull
from darner.sources.review.rules import ReviewStatus, why_outdated
from darner.sources.review.standing import findings_of
from darner.sources.review.turns import Turn
from darner.store.columns import new_id
from darner.store.tables.reviews import review_findings

_CONTEXT_LINES = 3
_TOPIC = "findings"


def scan(turn: Turn) -> None:
    """The pull request's code is read from git's objects, and never checked out or run."""
    instance, review = turn.instance, turn.review
    with instance.database.read() as connection:
        if waits_for := reason_to_wait(connection, instance.now()):
            raise Wait(waits_for, MINUTE)
    forge, link = forge_holding(instance, review)
    pull = read_pull(instance, forge, link, review.number)
    if code := why_outdated(pull, review.head_sha):
        raise refusals.Conflict.of(code)
    repository = _holding(instance, link, review.head_sha)
    tip = repository.tip(pull.base_branch)
    if not (tip and (compared := since_merge_base(repository, tip, review.head_sha))):
        raise refusals.Conflict.of(ReviewCode.NO_MERGE_BASE)
    base, difference = compared
    found = scan_within_budgets(instance, link.project_id, review.id, difference, check=turn.go_on)
    findings = [replace(one, commit=review.head_sha) for one in found.findings]
    rows = _rows(turn, findings, difference.head)
    counts = {name: getattr(found, name) for name in ("files_read", "rejected", "truncated")}
    with instance.database.write() as connection:
        onward = {"status": ReviewStatus.PUBLISHING, "next_at": instance.now(), "attempts": 0}
        turn.save(connection, base_sha=base, **counts, **onward)
        if rows:
            connection.execute(insert(review_findings), rows)


def publish(turn: Turn) -> None:
    instance, review = turn.instance, turn.review
    forge, link = forge_holding(instance, review)
    with instance.database.read() as connection:
        rows = findings_of(connection, review.id)
    findings = {row.id: from_document(row.finding, Finding) for row in rows}
    repository = mirrored(instance, link)
    if not (repository and repository.find_commit(review.head_sha)):
        repository = _holding(instance, link, review.head_sha)
    check_link(instance, forge, link)
    private = forge.is_private()
    posting = posting_of(
        list(findings.values()),
        cache(partial(lines_shown, repository, review.base_sha, review.head_sha)),
        redactor_for(instance, link.project_id),
        number=review.number,
        private=private,
        files_read=review.files_read,
        truncated=review.truncated,
    )
    forge.ensure_review(review.number, review.head_sha, posting.text, posting.comments, _TOPIC)
    shown = [one for one, finding in findings.items() if finding in posting.findings]
    ended = {"status": ReviewStatus.PUBLISHED, "next_at": None, "finished_at": instance.now()}
    with instance.database.write() as connection:
        turn.save(connection, private=private, **ended)
        posted = update(review_findings).where(review_findings.c.id.in_(shown))
        connection.execute(posted.values(published=True))


def _holding(instance: Instance, link: Link, head: str) -> Repository:
    """A fork's commit is on no branch here, and gets no ref in darner's copy."""
    repository = fetch_repository(instance, link)
    if repository.find_commit(head):
        return repository
    if mirror_of(instance, link).fetch_commit(remote_for(instance, link), head):
        return repository
    # Gitea copies a fork's new head a moment after it tells of it.
    raise mirror.Unavailable(f"The repository does not give {head[:12]}.", "Try again later.")


def _rows(turn: Turn, findings: Sequence[Finding], head: Tree) -> list[dict[str, object]]:
    redactor = copy(redactor_for(turn.instance, turn.review.project_id))
    if findings:
        learn_committed_secrets(head, redactor)
    shelf = Shelf(head, redactor.source)
    return [
        {
            "id": new_id(),
            "review_id": turn.review.id,
            "position": position,
            "severity": finding.severity,
            "finding": to_document(finding),
            "excerpt": _excerpt(finding, shelf),
        }
        for position, finding in enumerate(findings)
    ]


def _excerpt(finding: Finding, shelf: Shelf) -> dict[str, object] | None:
    if not (finding.line and shelf.can_read(finding.path)):
        return None
    first = max(1, finding.line - _CONTEXT_LINES)
    last = (finding.end_line or finding.line) + _CONTEXT_LINES
    lines = shelf.lines(finding.path)[first - 1 : last]
    return {"first_line": first, "lines": [clip_line(line) for line in lines]}
