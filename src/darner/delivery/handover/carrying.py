"""Makes a run's handover, proved on the production branch as it stands."""

from dataclasses import replace

from darner.delivery.handover.clearance import is_same_change
from darner.delivery.handover.progress import Progress
from darner.delivery.handover.terms import subject_of
from darner.delivery.lineage.reverting import as_unproven, revert_on_tip
from darner.delivery.watching.reverts import held_after_revert
from darner.git.repository import Repository
from darner.proof.bisect import find_first_bad_commit
from darner.publishing.handover import Handover, Subject
from darner.publishing.moving import on_tip
from darner.publishing.outcomes import Skipped
from darner.records.diagnosis import Category
from darner.records.proof import ProofStatus
from darner.records.run import Result
from darner.records.skips import SkipCode
from darner.records.statuses import Approval
from darner.records.storing import from_document
from darner.runs.site import Site


def handover_of(site: Site, result: Result) -> Handover:
    """As the run left it."""
    instance, run, link = site.claim.instance, site.claim.run, site.link
    assert link and site.brief.base
    with instance.database.read() as connection:
        subject = subject_of(connection, run.issue_id, link, site.task)
    if reverts := site.brief.reverts:
        result, subject = as_unproven(result), Subject(subject.id)
    target = site.brief.target
    branch = target.branch if target else link.production_branch
    plain = Handover.of(result, run.id, site.brief.base, branch, instance.now())
    diagnosis = replace(
        plain.diagnosis, category=Category(run.category or plain.diagnosis.category)
    )
    return replace(plain, diagnosis=diagnosis, subject=subject, reverts=reverts, target=target)


def begun_handover(progress: Progress, repository: Repository) -> Handover | None:
    """The one whose commit is, or may yet turn out to be, on the forge. No other may follow it."""
    if not (progress.handover and progress.branch and progress.commit_sha):
        return None
    tip = repository.tip(progress.branch)
    has_landed = tip is not None and repository.holds(tip, progress.commit_sha)
    is_begun = has_landed or progress.look_at is not None
    return from_document(progress.handover, Handover) if is_begun else None


async def carried_handover(
    site: Site, result: Result, repository: Repository, progress: Progress, *, private: bool
) -> Handover | Skipped:
    given, error = handover_of(site, result), site.task.error
    if given.reverts:
        return revert_on_tip(given, repository)
    # The run's own workshop has closed.
    workshop = site.workshop.at(site.tree)
    try:
        if error and private:
            fix = given.base, given.fix.patch, given.verdict.proof
            first = await find_first_bad_commit(repository, workshop, *fix, error, result.script)
            given = replace(given, first_bad_commit=first)
        moved = await on_tip(given, repository, workshop, site.redactor, error, result.script)
    finally:
        await workshop.close()
    if isinstance(moved, Skipped):
        return moved
    where = f"{moved.production_branch} at {moved.base[:12]}"
    was_read = progress.approval == Approval.APPROVED
    if was_read and not is_same_change(given.fix.patch, moved.fix.patch):
        return Skipped.of(SkipCode.BASE_MOVED, f"The approved change would differ on {where}.")
    if site.brief.must_reproduce and moved.verdict.proof.status is not ProofStatus.REPRODUCED:
        return Skipped.of(SkipCode.BASE_MOVED, f"The error does not reproduce on {where}.")
    if site.brief.revises and given.verdict.proof.proven > moved.verdict.proof.proven:
        return Skipped.of(SkipCode.REVISION_UNPROVEN, f"It could not be proved on {where}.")
    return held_after_revert(site, moved, repository)
