"""A fix for someone's open pull request: whether that still stands, and one commit onto it."""

from dataclasses import dataclass

from darner.git.mirror import BranchMoved
from darner.policy.merging.holds import HUMAN_REVIEW_LABEL
from darner.policy.workflows.facts import Stage
from darner.publishing.destination import Destination
from darner.publishing.handover import Handover, Terms
from darner.publishing.holds import against_ci
from darner.publishing.outcomes import Skipped
from darner.publishing.refusals import Refused, ending_in_a_code
from darner.publishing.snapshot import Snapshot
from darner.publishing.version import Version
from darner.records.holds import HoldCode, hold
from darner.records.pulls import PullRequest, PullState, Target
from darner.records.skips import SkipCode

_SHARED_BRANCH = "The branch is the production branch or the default one."


@dataclass(frozen=True)
class Committed:
    commit: str


@dataclass(frozen=True)
class NotCommitted:
    """A person should read the fix before it is on the branch."""

    why: str


def why_stale(target: Target, pull: PullRequest | None, tip: str | None) -> Skipped | None:
    """`tip` is the branch's, which a forge's pull request can lag behind."""
    if pull is None or pull.state is not PullState.OPEN:
        remedy = "Ask for the fix on an open one."
        return Skipped(SkipCode.PULL_REQUEST_CLOSED, f"The fix was for #{target.number}.", remedy)
    is_same = pull.same_repository and pull.head_branch == target.branch
    return None if is_same and tip == target.head else _moved(target)


def require_current(to: Destination, target: Target) -> PullRequest:
    pull = to.forge.pull_request(target.number)
    if stale := why_stale(target, pull, to.fetch().tip(target.branch)):
        raise Refused(stale)
    assert pull
    return pull


@ending_in_a_code
def commit_onto(
    to: Destination, handover: Handover, terms: Terms, production_branch: str
) -> Committed | NotCommitted:
    """The commit skips no CI, since the skip would travel on into the base branch.

    So CI runs it at once, and whatever would keep darner from starting CI keeps it off the branch.
    """
    target = handover.target
    assert target
    pull = require_current(to, target)
    if handover.base != target.head:
        raise Refused(_moved(target))
    now = Snapshot(to, terms, pull.base_branch, onto=pull)
    if target.branch in (production_branch, now.facts.default_branch):
        return NotCommitted(_SHARED_BRANCH)
    version = Version(to, now, handover, terms)
    commit = version.commit(target.head, skips_ci=False)
    _, holds = version.standing(commit)
    if HUMAN_REVIEW_LABEL in map(str.lower, pull.labels):
        holds.append(hold(HoldCode.LABEL))
    at_ci = now.gate(Stage.CI, {"fix": commit})
    others = (one for one in holds if one.code is not HoldCode.DRAFT)
    if held := against_ci([*others, at_ci.hold, now.rules_hold]):
        return NotCommitted(" ".join(one.code.message for one in held))
    try:
        to.push(commit, target.branch, expected=target.head)
    except BranchMoved:
        raise Refused(_moved(target)) from None
    return Committed(commit)


def _moved(target: Target) -> Skipped:
    return Skipped.of(SkipCode.HEAD_MOVED, f"#{target.number} was at {target.head[:12]}.")
