"""What a revision works from: the pull request's branch as one patch, and what was asked."""

from dataclasses import replace

from sqlalchemy import select

from darner.delivery.handover.terms import terms_of
from darner.delivery.pulls.rows import opened_of, pull_of
from darner.git.commits import merge_bases
from darner.git.diffs import patch_between
from darner.git.merging import Conflict, lay_over
from darner.policy.patches.rules import PatchRules
from darner.policy.patches.verdict import judge_patch
from darner.policy.workflows.facts import Stage
from darner.projects.links import Link
from darner.projects.settings import Settings
from darner.publishing.destination import Destination
from darner.publishing.handover import Trust
from darner.publishing.outcomes import Skipped
from darner.publishing.snapshot import Snapshot
from darner.records.excerpts import some_of
from darner.records.patch import Patch
from darner.records.pulls import PullState
from darner.records.skips import SkipCode
from darner.records.source import Origin
from darner.runs.brief import brief_of, rules_of, save_brief
from darner.runs.claim import Claim
from darner.store.tables.runs import run_tasks


def settle_revision(
    claim: Claim, to: Destination, link: Link, settings: Settings, pull_id: str
) -> Skipped | None:
    """Saves the brief. A person's commits are part of the patch, so the revision keeps them."""
    with claim.instance.database.read() as connection:
        pull, first = pull_of(connection, pull_id), brief_of(connection, pull_id)
        feedback = connection.scalar(select(run_tasks.c.text).filter_by(run_id=claim.run.id))
    if not (pull and first and pull.repository == link.repository_key):
        return Skipped.of(SkipCode.REPOSITORY_CHANGED)
    if first.reverts:
        return Skipped.of(SkipCode.REVERT_NOT_REVISED)
    read = to.forge.pull_request(pull.number)
    if read is None or read.state is not PullState.OPEN:
        return Skipped.of(SkipCode.PULL_REQUEST_CLOSED)
    # A stacked pull request passes to another base once the one below it merges.
    target = first.target if first.target and first.target.branch == read.base_branch else None
    if not target and read.base_branch != link.production_branch:
        return Skipped.of(SkipCode.BASE_MOVED, f"The pull request is for {read.base_branch}.")
    now = Snapshot(to, terms_of(settings, link), read.base_branch)
    if (tip := now.repository.tip(opened_of(pull).branch)) is None:
        return Skipped.of(SkipCode.BRANCH_MOVED, "The branch is gone.")
    rules = rules_of(settings, public=not now.facts.private)
    earlier = _branch_as_patch(now, tip, rules)
    if isinstance(earlier, Skipped):
        return earlier
    judged = judge_patch(earlier, now.tree(now.tip), rules, to.redactor)
    if judged.skipped or judged.violations:
        skipped = Skipped.of(judged.skipped or SkipCode.PATCH_REJECTED, "So it is on the branch.")
        return replace(skipped, violations=judged.violations)
    if held := now.gate(Stage.OPEN, {"fix": tip}).refusal(Trust()):
        return held
    brief = replace(
        first,
        repository=link.identity,
        base=now.tip,
        rules=rules,
        earlier=earlier,
        feedback=to.redactor.text(feedback or ""),
        revises=tip,
        target=target,
    )
    with claim.write(source_sha=now.tip, source_origin=Origin.REPOSITORY) as connection:
        save_brief(connection, claim.run.id, brief)
    return None


def _branch_as_patch(now: Snapshot, tip: str, rules: PatchRules) -> Patch | Skipped:
    """Over the production branch's tip."""
    bases = merge_bases(now.repository, now.tip, tip)
    if len(bases) != 1:
        return Skipped.of(SkipCode.BRANCH_MOVED, f"It has no single base on {now.branch}.")
    patch = patch_between(now.repository, now.tree(bases[0]), now.tree(tip), rules.max_files)
    if patch is None:
        return Skipped.of(SkipCode.PATCH_REJECTED, "The branch changes more files than the limit.")
    carried = lay_over(patch, now.tree(now.tip))
    if isinstance(carried, Conflict):
        detail = f"The branch conflicts with {now.branch} in {some_of(carried.paths)}."
        return Skipped(SkipCode.BASE_MOVED, detail, f"Merge {now.branch} into it, and ask again.")
    return carried or Skipped.of(SkipCode.ALREADY_FIXED, f"{now.branch} has all its changes.")
