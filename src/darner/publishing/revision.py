"""A new version of a fix goes onto its pull request's branch."""

from dataclasses import replace

from darner.git.commits import commits_since
from darner.policy.merging.holds import pull_holds
from darner.policy.workflows.facts import Stage
from darner.publishing.destination import Destination
from darner.publishing.handover import Handover, Terms, Trust
from darner.publishing.outcomes import Opened, Skipped
from darner.publishing.refusals import ending_in_a_code, refusals
from darner.publishing.snapshot import Snapshot
from darner.publishing.version import Version
from darner.records.holds import HoldCode
from darner.records.pulls import PullState
from darner.records.skips import SkipCode


@ending_in_a_code
def push_revision(
    to: Destination, opened: Opened, handover: Handover, terms: Terms
) -> Opened | Skipped:
    """Add a commit that skips CI, rewrite the description and post the review. It can be repeated.

    The branch ends with the files of `handover.base` plus the patch. So the base is either a
    commit of the production branch, with the whole fix, or the branch's tip, with what to change.
    Only the second keeps a person's commits, so the first is refused when there are any.
    """
    pull = to.forge.pull_request(opened.number)
    if pull is None or pull.state is not PullState.OPEN:
        return Skipped.of(SkipCode.PULL_REQUEST_CLOSED)
    now = Snapshot(to, terms, pull.base_branch)
    repository, base = now.repository, handover.base
    tip = repository.tip(opened.branch)
    if tip is None or not (repository.holds(now.tip, base) or repository.holds(tip, base)):
        return Skipped.of(SkipCode.BASE_MOVED if tip else SkipCode.BRANCH_MOVED)
    version = Version(to, now, handover, terms)

    def commit_after(parent: str) -> str:
        """A newer base is merged in, so that the pull request shows only the fix."""
        return version.commit(*([parent] if repository.holds(parent, base) else [parent, base]))

    earlier = repository.find_commit(f"{tip}^")
    has_landed = earlier is not None and commit_after(earlier) == tip
    if not has_landed and set(commits_since(repository, base, tip)) - set(opened.commits):
        return Skipped.of(SkipCode.BRANCH_MOVED)
    # Leave to open a fix past a job does not reach its later versions.
    held = now.gate(Stage.OPEN, {"base": base, "fix": tip}).refusal(Trust())
    if held and not has_landed:
        return held

    commit = tip if has_landed else commit_after(tip)
    _, holds = version.standing(commit)
    holds += [one for one in opened.holds if one.code is HoldCode.UNGATED_WORKFLOWS]
    body = version.description(
        opened.branch, commit, [*holds, *pull_holds(pull)], opened.ungated_workflows
    )
    if not has_landed:
        to.push(commit, opened.branch, expected=tip)
    notes = refusals(
        description=lambda: to.forge.ensure_description(pull.number, pull.title, body),
        review=lambda: None if held else version.post_review(pull.number, commit),
    )
    commits = tuple(dict.fromkeys((*opened.commits, commit)))
    return replace(opened, commits=commits, holds=tuple(holds), notes=notes + version.notes)
