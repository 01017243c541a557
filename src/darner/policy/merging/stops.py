"""Each reason to give up on merging a fix."""

from darner.policy.merging import limits
from darner.policy.merging.case import Case
from darner.policy.merging.checks import any_failed
from darner.policy.merging.decisions import Stopped, Wait
from darner.policy.merging.landing import landing_for, queue_would_skip_ci
from darner.policy.wording.posted_text import skips_ci
from darner.records.holds import HoldCode
from darner.records.merging import MergeRecord, MergeSettings, Progress
from darner.records.pulls import Mergeability, PullState, QueuePlace
from darner.records.review import ReviewVerdict
from darner.records.statuses import Autonomy
from darner.records.stops import MergeStop, WaitCode
from darner.records.times import MINUTE


def own_stop(fix: MergeRecord, settings: MergeSettings) -> MergeStop | None:
    """Those that need no word from the forge."""
    may_merge = settings.autonomy is Autonomy.MERGE and settings.allowed_since <= fix.opened_at
    may_go_on = may_merge if fix.opened_to_merge else settings.autonomy != Autonomy.DIAGNOSE_ONLY
    applies = {
        MergeStop.SETTINGS_CHANGED: not (settings.enabled and may_go_on),
        MergeStop.REVIEW_UNRESOLVED: fix.review is not ReviewVerdict.PASSED,
    }
    return next(filter(applies.get, applies), fix.stop)


def repository_changed(case: Case) -> Stopped | None:
    return _if(case.base.repository_id != case.fix.repository_id, MergeStop.REPOSITORY_CHANGED)


def branch_refused(case: Case) -> Stopped | None:
    pull, fix = case.pull, case.fix
    is_own = pull.same_repository and pull.head_branch == fix.branch != fix.base_branch
    return _if(not is_own, MergeStop.BRANCH_REFUSED)


def handed_off(case: Case) -> Stopped | None:
    """A fix that darner itself opened as a draft is held for that instead."""
    pull, fix = case.pull, case.fix
    drafted = pull.draft and all(one.code is not HoldCode.DRAFT for one in fix.holds)
    moved = pull.base_branch != fix.base_branch
    return _if(pull.state is not PullState.OPEN or drafted or moved, MergeStop.HANDED_OFF)


def no_longer_allowed(case: Case) -> Stopped | None:
    return Stopped(reason) if (reason := own_stop(case.fix, case.settings)) else None


def paused_too_long(case: Case) -> Stopped | None:
    return _if(case.clocks.paused > limits.PAUSED, MergeStop.PAUSED_TOO_LONG)


def unreadable(case: Case) -> Stopped | None:
    return _if(bool(case.standing.partial) or not case.checks.whole, MergeStop.UNREADABLE)


def in_conflict(case: Case) -> Stopped | None:
    return _if(case.standing.mergeability is Mergeability.CONFLICT, MergeStop.NOT_MERGEABLE)


def head_unverified(case: Case) -> Stopped | Wait | None:
    """The head must be the judged commit, and that the last one that darner pushed."""
    fix = case.fix
    if fix.commits[-1] != fix.judged:
        return Stopped(MergeStop.HEAD_UNVERIFIED)
    if case.pull.head_commit != fix.judged:
        if case.ci_has_started and not fix.ci_commit_seen:
            return _unless_it_passes(case, MergeStop.CI_START_COMMIT_MISMATCH)
        return Stopped(MergeStop.HEAD_UNVERIFIED)
    if all(commit.id != fix.judged for commit in case.standing.commits):
        return _unless_it_passes(case, MergeStop.UNREADABLE)
    return None


def checks_not_started(case: Case) -> Stopped | None:
    head = next(commit for commit in case.standing.commits if commit.id == case.fix.judged)
    return _if(case.ci_has_started and skips_ci(head.message), MergeStop.CHECKS_NOT_STARTED)


def checks_failed(case: Case) -> Stopped | Wait | None:
    """The one revision for failed CI comes first."""
    if not any_failed(case):
        return None
    if case.fix.may_revise and case.fix.queued is Progress.NONE and not is_late(case):
        return Wait(WaitCode.REVISION, case.now + 10 * MINUTE)
    return Stopped(MergeStop.CHECKS_FAILED)


def branch_behind(case: Case) -> Stopped | None:
    """darner updates no branch. A queue does that by itself."""
    standing, base = case.standing, case.base
    is_on_tip = any(base.tip in commit.parents for commit in standing.commits)
    is_behind = standing.mergeability is Mergeability.BEHIND or (
        base.requires_up_to_date and not is_on_tip
    )
    return _if(is_behind and base.queue is None, MergeStop.BRANCH_BEHIND)


def carries_ci_skip(case: Case) -> Stopped | None:
    if case.base.queue:
        return _if(queue_would_skip_ci(case), MergeStop.QUEUE_CARRIES_CI_SKIP)
    if not case.base.methods:
        return Stopped(MergeStop.BLOCKED_BY_RULES)
    return _if(landing_for(case) is None, MergeStop.MERGE_CARRIES_CI_SKIP)


def removed_from_queue(case: Case) -> Stopped | Wait | None:
    """A fix also leaves the queue by merging, which can show a moment later."""
    has_left = case.fix.queued is Progress.DONE or case.standing.queue is QueuePlace.REMOVED
    return _unless_it_passes(case, MergeStop.REMOVED_FROM_QUEUE) if has_left else None


def forge_disagrees(case: Case) -> Stopped | Wait | None:
    """By darner's reading the fix can merge, and by the forge's it can't."""
    state = case.standing.mergeability
    if case.fix.refusals >= limits.REFUSALS:
        return Stopped(MergeStop.BLOCKED_BY_RULES)
    if state is Mergeability.UNKNOWN:
        return _unless_it_passes(case, MergeStop.NOT_MERGEABLE)
    # The need to queue can itself show as a block, and the queue checks its own terms.
    is_queues_to_say = case.base.queue and state in (Mergeability.BLOCKED, Mergeability.BEHIND)
    if state is Mergeability.CLEAN or is_queues_to_say:
        return None
    return _unless_it_passes(case, MergeStop.BLOCKED_BY_RULES)


def is_late(case: Case) -> bool:
    return case.clocks.checks >= limits.FOR_ALL_CHECKS


def _if(applies: bool, reason: MergeStop) -> Stopped | None:
    return Stopped(reason) if applies else None


def _unless_it_passes(case: Case, reason: MergeStop) -> Stopped | Wait:
    """A forge works some things out in the background."""
    if case.fix.doubt is reason and case.now - case.fix.doubt_since >= limits.FOR_THE_FORGE:
        return Stopped(reason)
    return Wait(WaitCode.FORGE, case.now + MINUTE, reason)
