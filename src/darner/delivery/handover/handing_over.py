"""What becomes of a run's fix: it stays on the run, waits for approval, or goes to the forge."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from darner.delivery.handover.carrying import begun_handover, carried_handover, handover_of
from darner.delivery.handover.clearance import Standing, needs_approval, standing_of, stop_of
from darner.delivery.handover.committing import commit_fix, landed_commit, record_commit
from darner.delivery.handover.findings import is_about_security
from darner.delivery.handover.preparing import obstacle, open_rival
from darner.delivery.handover.progress import Progress, may_post_review, note_progress, progress_of
from darner.delivery.handover.revising import check_revision, revise
from darner.delivery.handover.terms import destination_of, terms_of
from darner.delivery.handover.trouble import ending_for, through
from darner.delivery.merging.facts import provenance_to_merge
from darner.delivery.pulls.rows import opened_of, pull_of, record_opening, wake
from darner.projects.settings import Settings
from darner.publishing.destination import Destination
from darner.publishing.handover import Handover, Terms
from darner.publishing.merging import new_record
from darner.publishing.opening import publish
from darner.publishing.outcomes import Skipped
from darner.publishing.targets import require_current
from darner.publishing.texts import Texts
from darner.records.failures import FailureCode
from darner.records.proof import ProofStatus
from darner.records.pulls import Delivery
from darner.records.review import ReviewVerdict
from darner.records.run import Result
from darner.records.skips import SkipCode
from darner.records.statuses import Approval, RunStatus
from darner.records.storing import to_document
from darner.records.times import DAY
from darner.records.ways import Mode
from darner.runs.claim import Wait
from darner.runs.endings import Ending
from darner.runs.lineages import refusal_of
from darner.runs.pull_limit import is_full
from darner.runs.site import Site
from darner.runs.targets import target_of


@dataclass(frozen=True)
class _Watched(Destination):
    before_push: Callable[[str, str], None]

    def push(self, commit: str, branch: str, expected: str | None) -> None:
        self.before_push(commit, branch)
        super().push(commit, branch, expected)


async def hand_over(site: Site, result: Result) -> None:
    """Takes the run out of its working status. A fix that does not open stays on the run."""
    claim, link = site.claim, site.link
    status = result.verdict and result.verdict.proof.status
    if site.brief.must_reproduce and status is not ProofStatus.REPRODUCED:
        code = SkipCode.REVISION_UNPROVEN if site.brief.revises else SkipCode.SOURCE_UNAVAILABLE
        raise Ending.skipping(code)
    standing, to = _cleared(site), destination_of(claim.instance, link)
    settings = standing.settings
    assert link and to
    has_passed = result.review and result.review.verdict is ReviewVerdict.PASSED
    if standing.way.needs_passed_review and not has_passed:
        raise Ending.skipping(SkipCode.REVIEW_UNRESOLVED)
    with claim.instance.database.read() as connection:
        progress, target = (
            progress_of(connection, claim.run.id),
            target_of(connection, claim.run.id),
        )
    if progress.revises:
        check_revision(site, result, progress.revises)
    private = through(claim, to.forge.is_private)
    repository = through(claim, to.fetch)
    if target and (commit := landed_commit(progress, repository, target)):
        return record_commit(claim, to, target, commit)
    handover = begun_handover(progress, repository)
    if handover is None:
        through(claim, lambda: _require_wanted(site, result, to, private=private))
    is_approved = progress.approval == Approval.APPROVED
    if needs_approval(settings, private=private) and not is_approved:
        if not (progress.revises or handover):
            through(claim, lambda: obstacle(claim, to, link, settings))
        return _await_approval(site, result, settings, progress.revises, private=private)
    is_new = handover is None
    if handover is None:
        carried = await carried_handover(site, result, repository, progress, private=private)
        if isinstance(carried, Skipped):
            raise ending_for(claim, carried)
        handover = carried
    # One that was begun can lose the leave to merge, and never gain it.
    if is_new or handover.provenance:
        with claim.instance.database.read() as connection:
            provenance = provenance_to_merge(connection, claim.run.id, link)
        handover = replace(handover, provenance=provenance)
    watched = _watched(site, result, to, handover, is_approved=is_approved)
    return _send(site, watched, handover, progress)


def _send(site: Site, to: Destination, handover: Handover, progress: Progress) -> None:
    claim, link = site.claim, site.link
    assert link
    # The proof may have taken minutes.
    standing = _cleared(site)
    with claim.instance.database.read() as connection:
        has_room = may_post_review(connection, link.project_id, claim.run.id, claim.instance.now())
        target = target_of(connection, claim.run.id)
    terms = terms_of(standing.settings, link, progress.jobs_read)
    terms = replace(terms, posts_review=has_room, server_url=claim.instance.url)
    if progress.revises:
        return revise(site, to, handover, terms, progress.revises)
    through(claim, lambda: open_rival(claim, to, link))
    is_commit = target and target.delivery is Delivery.COMMIT
    if is_commit and commit_fix(claim, to, handover, terms, link, standing.settings):
        return None
    may_merge = bool(handover.provenance)
    terms = replace(terms, always_draft=standing.way.always_draft, may_merge=may_merge)
    terms = replace(terms, may_be_open=bool(progress.commit_sha))
    opened = through(claim, lambda: publish(to, handover, terms))
    now = claim.instance.now()
    merge = new_record(opened, handover, terms, now) if may_merge else None
    with claim.instance.database.write() as connection:
        record_opening(connection, claim.run.id, link.repository_key, opened, now, merge)
    return None


def _cleared(site: Site) -> Standing:
    """The settings as they are now, unless something stops the fix."""
    run = site.claim.run
    with site.claim.instance.database.read() as connection:
        standing = standing_of(connection, run, site.brief.repository)
    with site.claim.write() as connection:
        stop = stop_of(standing) or refusal_of(connection, run.id)
    if stop is FailureCode.FEATURE_PAUSED:
        raise Wait(stop)
    if stop:
        raise Ending.stopped(stop)
    return standing


def _require_wanted(site: Site, result: Result, to: Destination, *, private: bool) -> None:
    """What a finding's fix must still meet, both when it is finished and as it is pushed."""
    run = site.claim.run
    with site.claim.instance.database.read() as connection:
        way, target = standing_of(connection, run).way, target_of(connection, run.id)
        if not private and is_about_security(connection, run.issue_id, result.diagnosis):
            raise Ending.skipping(SkipCode.SECURITY_FINDING)
        is_capped = way.mode is Mode.CODE_QUALITY and not site.brief.revises
        if is_capped and is_full(connection, run.project_id, way, drafts=False):
            raise Wait(FailureCode.PULL_REQUEST_LIMIT)
    if target:
        require_current(to, target)


def _watched(
    site: Site, result: Result, to: Destination, handover: Handover, *, is_approved: bool
) -> Destination:
    """The push is the first outside write: the last moment to stop, or to note what goes out."""
    claim, link = site.claim, site.link
    assert link

    def before_push(commit: str, branch: str) -> None:
        private = to.forge.is_private()
        _require_wanted(site, result, to, private=private)
        if needs_approval(_cleared(site).settings, private=private) and not is_approved:
            raise Wait(None)
        # The pull request on a target's branch is someone else's, and never a stray of darner's.
        is_own = not (handover.target and branch == handover.target.branch)
        with claim.write(activity="Publishing the fix") as connection:
            note_progress(
                connection,
                claim.run.id,
                handover=to_document(handover),
                repository=link.repository_key,
                branch=branch,
                commit_sha=commit,
                look_at=claim.instance.now() if is_own else None,
            )

    return _Watched(to.forge, to.mirror, site.redactor, before_push)


def _await_approval(
    site: Site, result: Result, settings: Settings, pull_id: str | None, *, private: bool
) -> None:
    claim, now = site.claim, site.claim.instance.now()
    branch = Texts(handover_of(site, result), Terms(), site.tree, private, site.redactor).branch
    with claim.write(status=RunStatus.AWAITING_APPROVAL, activity=None) as connection:
        if pull_id and (pull := pull_of(connection, pull_id)):
            branch = opened_of(pull).branch
            wake(connection, pull_id, now)
        if (target := target_of(connection, claim.run.id)) and target.delivery is Delivery.COMMIT:
            branch = target.branch
        note_progress(
            connection,
            claim.run.id,
            branch=branch,
            approval=Approval.PENDING,
            expires_at=now + settings.approval_days * DAY,
            decided_by=None,
            decided_at=None,
        )
