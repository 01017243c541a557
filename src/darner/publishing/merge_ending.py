"""Hands a held or stopped fix to a person: out of the queue, its CI started if due, one comment."""

from contextlib import suppress
from dataclasses import replace

from darner.forges.interface import ForgeError, Unavailable
from darner.policy.merging.decisions import Held, Stopped
from darner.policy.merging.memory import with_ci, with_merge, with_queue
from darner.policy.merging.verdict import is_darners_merge
from darner.publishing.ci import ci_holds, try_ci
from darner.publishing.destination import Destination
from darner.publishing.handover import Terms
from darner.publishing.outcomes import CiOutcome, CiStart, Opened, Skipped
from darner.publishing.refusals import ending_in_a_code, refusals
from darner.publishing.rendering import render
from darner.publishing.snapshot import Snapshot
from darner.records.holds import Hold, HoldCode, hold, merged_holds
from darner.records.merging import MergeRecord, Progress
from darner.records.pulls import PullState, Standing
from darner.records.stops import MergeStop
from darner.records.times import DAY, MINUTE

_TOPIC = "merge"
_WITHHELD = "darner will not merge this fix. The run says why."
# In another repository, the same number is someone else's pull request.
_ELSEWHERE = (MergeStop.REPOSITORY_CHANGED, MergeStop.BRANCH_REFUSED)


def end(
    to: Destination, fix: MergeRecord, ending: Held | Stopped, terms: Terms, now: float
) -> MergeRecord:
    """It can be repeated. Through an outage it keeps trying, for a day."""
    asked = fix
    try:
        if isinstance(ending, Stopped) and ending.reason in _ELSEWHERE and not _is_here(to, fix):
            return replace(fix, due_at=None)
        if fix.queued is not Progress.NONE:
            fix = _out_of_queue(to, fix)
        # The queue may have been quicker, or the answer to a merge lost.
        if merged := _if_merged(to, fix):
            is_darners = is_darners_merge(asked, merged)
            return with_merge(fix, True, now) if is_darners else replace(fix, due_at=None)
        if fix.stop is not MergeStop.HANDED_OFF:
            fix = _explained(to, fix, ending, terms, now)
    except Unavailable as outage:
        if now - (fix.ended_at or now) < DAY:
            return replace(asked, due_at=now + retry_after(outage))
    except ForgeError:
        pass  # The record still says why, though the pull request can't.
    return replace(fix, due_at=None)


def begin_ci(to: Destination, fix: MergeRecord, terms: Terms) -> tuple[CiStart, bool]:
    """The verdict has weighed the holds, so none is passed on. The gate is checked again."""
    opened = Opened(fix.number, "", fix.branch, fix.base_branch, fix.commits, False, None)
    return try_ci(to, opened, terms)


def retry_after(outage: Unavailable) -> float:
    return max(MINUTE, outage.retry_after)


def _is_here(to: Destination, fix: MergeRecord) -> bool:
    pull = to.forge.pull_request(fix.number)
    return pull is not None and pull.same_repository and pull.head_branch == fix.branch


def _out_of_queue(to: Destination, fix: MergeRecord) -> MergeRecord:
    """After a refusal, the fix still counts as queued."""
    refused = refusals(request=lambda: to.forge.merging.dequeue(fix.number))
    return fix if refused else with_queue(fix, Progress.NONE)


def _if_merged(to: Destination, fix: MergeRecord) -> Standing | None:
    """The comment must not wait for a reading that keeps failing."""
    with suppress(ForgeError):
        standing = to.forge.merging.standing(fix.number)
        return standing if standing and standing.pull.state is PullState.MERGED else None
    return None


def _explained(
    to: Destination, fix: MergeRecord, ending: Held | Stopped, terms: Terms, now: float
) -> MergeRecord:
    outcome = None
    if isinstance(ending, Held) and fix.ci is not Progress.DONE:
        fix = replace(fix, ci=Progress.NONE)
        start = ending_in_a_code(begin_ci)(to, fix, terms) if ending.may_start_ci else None
        if start is None or isinstance(start, Skipped):
            fix = replace(fix, holds=merged_holds([*fix.holds, *_gate_holds(to, fix, terms)]))
        elif (outcome := start[0].outcome) is CiOutcome.HELD:
            fix = replace(fix, holds=merged_holds([*fix.holds, *start[0].holds]))
        else:
            fix = with_ci(fix, start[0].pull.commits[-1], now)
    facts = {"fix": fix, "outcome": outcome, "commit": fix.commits[-1], "terms": terms}
    private = isinstance(ending, Held) and to.forge.is_private()
    text = render("merge", to.redactor, str, facts | {"private": private, "asked": False})
    plain = text or render("merge", to.redactor, str, facts | {"private": False, "asked": False})
    refusals(comment=lambda: to.forge.ensure_comment(fix.number, _TOPIC, plain or _WITHHELD))
    return fix


def _gate_holds(to: Destination, fix: MergeRecord, terms: Terms) -> list[Hold]:
    """So that the hold lists every reason at once. It reads the head as it finds it."""

    @ending_in_a_code
    def check() -> list[Hold]:
        now = Snapshot(to, terms, fix.base_branch)
        head = now.repository.tip(fix.branch)
        return ci_holds(now, head) if head else []

    found = check()
    return [hold(HoldCode.UNGATED_WORKFLOWS)] if isinstance(found, Skipped) else found
