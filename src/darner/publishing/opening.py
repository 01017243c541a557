"""A fix becomes a pull request."""

from dataclasses import replace

from darner.forges.records import Proposal
from darner.policy.workflows.facts import Stage
from darner.publishing.destination import Destination
from darner.publishing.handover import Handover, Terms
from darner.publishing.outcomes import DraftReason, HeldWorkflows, Opened, Skipped
from darner.publishing.owners import code_owners
from darner.publishing.refusals import ending_in_a_code, refusals
from darner.publishing.rivals import rival
from darner.publishing.snapshot import Snapshot
from darner.publishing.version import Version
from darner.records.pulls import PullState
from darner.records.skips import SkipCode


@ending_in_a_code
def publish(to: Destination, handover: Handover, terms: Terms) -> Opened | Skipped:
    """Open the fix's pull request, with a commit that skips CI.

    After `Unavailable` or a kill, call it again with the same values: it ends with one of each.
    """
    now = Snapshot(to, terms, handover.production_branch)
    now.require_base(handover.base)
    version = Version(to, now, handover, terms)
    texts, branch = version.texts, version.texts.branch
    # A fix that is held anyway goes to a person, who can reword it.
    if terms.may_merge and texts.title.unsatisfiable and version.holds == [texts.title.hold]:
        return Skipped.of(SkipCode.CONVENTION_UNSATISFIABLE, version.holds[0].question)

    pulls, gate = to.forge.open_pull_requests(), now.gate(Stage.OPEN, {"base": handover.base})
    is_open = terms.may_be_open and any(
        pull.same_repository and pull.head_branch == branch for pull in pulls
    )
    held = gate.refusal(terms.trust)
    if not is_open and (skipped := rival(handover.subject, pulls, now.facts.url) or held):
        return skipped

    commit = version.commit(handover.base)
    reason, holds = version.standing(commit)
    holds += filter(None, [gate.hold])
    body = version.description(branch, commit, holds, gate.jobs)
    if not is_open:
        to.push(commit, branch, expected=None)
    proposal = Proposal(branch, now.branch, texts.title.text, body, draft=reason is not None)
    pull = to.forge.ensure_pull_request(proposal)
    opened = Opened(
        number=pull.number,
        url=pull.url,
        branch=branch,
        base_branch=pull.base_branch,
        commits=(commit,),
        draft=pull.draft,
        draft_reason=(reason or DraftReason.CONVERTED_TO_DRAFT) if pull.draft else None,
        holds=tuple(holds),
        ungated_workflows=gate.jobs,
    )
    # A label or a review fires workflows, and one may have appeared since an earlier attempt.
    if held or pull.state is not PullState.OPEN:
        return opened
    paths = handover.fix.patch.paths
    owners = code_owners(now.tree(now.tip), paths, now.facts.kind, pull.author.login)
    notes = refusals(
        labels=lambda: to.forge.ensure_labels(pull.number, texts.labels),
        reviewers=lambda: to.forge.ensure_reviewers(pull.number, owners) if owners else None,
        review=lambda: version.post_review(pull.number, commit),
    )
    return replace(opened, notes=notes + version.notes)


@ending_in_a_code
def read_held_workflows(
    to: Destination, terms: Terms, production_branch: str, base: str | None
) -> HeldWorkflows | None:
    """What would now hold a fix on `base`, or with None, on the production branch's tip."""
    now = Snapshot(to, terms, production_branch)
    now.require_base(base or now.tip)
    return now.gate(Stage.OPEN, {"base": base or now.tip}).held_workflows
