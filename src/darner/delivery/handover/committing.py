"""A run's fix goes onto the branch of someone's pull request, as one commit."""

from contextlib import suppress

from sqlalchemy import select

from darner.delivery.handover.progress import Progress
from darner.delivery.handover.trouble import through
from darner.forges.interface import ForgeError
from darner.git.repository import Repository
from darner.issues.state import set_status
from darner.projects.links import Link
from darner.projects.projects import lock_project
from darner.projects.settings import Settings
from darner.publishing.destination import Destination
from darner.publishing.handover import Handover, Terms
from darner.publishing.targets import Committed, NotCommitted, commit_onto
from darner.records.pulls import Target
from darner.records.statuses import IssueStatus, RunStatus
from darner.runs.claim import Claim
from darner.runs.endings import finish_run
from darner.runs.targets import note_target
from darner.store.tables.runs import runs

_NOT_ALLOWED = NotCommitted("The project no longer allows commits.")


def commit_fix(
    claim: Claim, to: Destination, handover: Handover, terms: Terms, link: Link, settings: Settings
) -> bool:
    """False when the fix is to open as a stacked pull request instead."""
    made: Committed | NotCommitted = _NOT_ALLOWED
    if settings.review_fixes.allow_commit:
        made = through(claim, lambda: commit_onto(to, handover, terms, link.production_branch))
    if isinstance(made, NotCommitted):
        with claim.write() as connection:
            note_target(connection, claim.run.id, why_stacked=made.why)
        return False
    assert handover.target
    record_commit(claim, to, handover.target, made.commit)
    return True


def landed_commit(progress: Progress, repository: Repository, target: Target) -> str | None:
    """The one that an earlier attempt pushed, if it was cut off before it could record that."""
    commit, tip = progress.commit_sha, repository.tip(target.branch)
    is_there = commit and tip and progress.branch == target.branch and repository.holds(tip, commit)
    return commit if is_there else None


def record_commit(claim: Claim, to: Destination, target: Target, commit: str) -> None:
    """It needs no claim: the commit exists, whatever became of the run meanwhile."""
    run, now = claim.run, claim.instance.now()
    with claim.instance.database.write() as connection:
        lock_project(connection, run.project_id)
        if issue_id := connection.scalar(select(runs.c.issue_id).filter_by(id=run.id)):
            note_target(connection, run.id, commit=commit)
            finish_run(connection, runs.c.id == run.id, RunStatus.COMPLETED, now)
            set_status(connection, issue_id, IssueStatus.RESOLVED, now)
    said = (
        f"darner added {commit[:12]} to this branch as asked, having proved it in a sandbox. "
        f"Pull before you push. For more, run `darner show {run.id}`."
    )
    with suppress(ForgeError):
        to.forge.ensure_comment(target.number, f"commit/{commit}", said)
