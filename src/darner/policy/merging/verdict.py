"""The merge verdict. The first rule with something to say decides."""

from collections.abc import Callable

from darner.policy.merging import limits, stops
from darner.policy.merging.case import Case
from darner.policy.merging.checks import all_are_in
from darner.policy.merging.decisions import (
    Decision,
    Dequeue,
    Done,
    Enqueue,
    Held,
    Merge,
    Merged,
    ProveAgain,
    StartCi,
    Stopped,
    Wait,
)
from darner.policy.merging.holds import all_holds, ask_only_about_merging, own_holds
from darner.policy.merging.landing import landing_for
from darner.policy.merging.windows import next_change, shut_by
from darner.records.merging import MergeRecord, MergeSnapshot, Progress, Reading, Unread
from darner.records.pulls import Merger, PullState, QueuePlace, Standing
from darner.records.statuses import MergeStatus
from darner.records.stops import MergeStop, WaitCode
from darner.records.times import HOUR, MINUTE


def decide_merge(snapshot: MergeSnapshot) -> Decision:
    fix, settings, forge = snapshot.fix, snapshot.settings, snapshot.forge
    if fix.status not in (MergeStatus.WAITING_FOR_CHECKS, MergeStatus.QUEUED):
        return _as_it_ended(snapshot)
    if not isinstance(forge, Reading):
        return _without_the_forge(snapshot, forge)
    clocks = limits.clocks_now(snapshot)
    case = Case(fix, settings, forge.standing, forge.base, forge.checks, clocks, snapshot.now)
    return next(filter(None, (rule(case) for rule in _RULES)), None) or _land(case)


def is_darners_merge(fix: MergeRecord, standing: Standing) -> bool:
    by_queue = standing.merged_by is Merger.QUEUE and fix.queued is not Progress.NONE
    is_darners = standing.merged_by is Merger.DARNER or by_queue
    return is_darners and standing.pull.head_commit == fix.judged


def _as_it_ended(snapshot: MergeSnapshot) -> Decision:
    """Held and stopped are final. Either is given again only until it has been carried out."""
    fix, settings = snapshot.fix, snapshot.settings
    if fix.due_at is None or fix.status is MergeStatus.MERGED:
        return Done()
    if fix.stop:
        return Stopped(fix.stop)
    may_act = not (settings.paused or stops.own_stop(fix, settings))
    return Held(fix.holds, may_start_ci=may_act and fix.ci is Progress.ASKED)


def _without_the_forge(snapshot: MergeSnapshot, unread: Unread) -> Decision:
    fix, settings, now = snapshot.fix, snapshot.settings, snapshot.now
    if unread.reason is not MergeStop.READS_FAILED:
        return Stopped(unread.reason)
    if reason := stops.own_stop(fix, settings):
        return Stopped(reason)
    may_be_queued, lasted = fix.queued is not Progress.NONE, now - (fix.unread_since or now)
    if lasted >= (limits.UNREAD_IN_QUEUE if may_be_queued else limits.UNREAD):
        return Stopped(MergeStop.READS_FAILED)
    barred = WaitCode.PAUSED if settings.paused else shut_by(settings.schedule, now)
    if may_be_queued and (barred or own_holds(fix, settings)):
        return Dequeue(barred or WaitCode.UNREAD)
    return Wait(WaitCode.UNREAD, now + max(unread.retry_after, _backing_off(lasted)))


def merged(case: Case) -> Merged | None:
    is_merged = case.pull.state is PullState.MERGED
    return Merged(is_darners_merge(case.fix, case.standing)) if is_merged else None


def paused(case: Case) -> Decision | None:
    if not case.settings.paused:
        return None
    is_queued = case.standing.queue is QueuePlace.DARNERS
    return Dequeue(WaitCode.PAUSED) if is_queued else Wait(WaitCode.PAUSED, case.now + HOUR)


def just_opened(case: Case) -> Wait | None:
    until = case.fix.opened_at + limits.BEFORE_CI
    return Wait(WaitCode.JUST_OPENED, until) if case.now < until else None


def ci_start_was_cut_off(case: Case) -> StartCi | None:
    """The new head may be darner's own commit, pushed and not yet recorded."""
    has_moved = case.pull.head_commit not in case.fix.commits
    return StartCi() if case.fix.ci is Progress.ASKED and has_moved else None


def held(case: Case) -> Held | None:
    if not (holds := all_holds(case)):
        return None
    is_untouched = case.pull.head_commit == case.fix.commits[-1] and not case.is_in_queue
    is_due = is_untouched and not case.ci_has_started
    return Held(holds, may_start_ci=is_due and ask_only_about_merging(holds, case))


def queued_out_of_hours(case: Case) -> Dequeue | None:
    barred = shut_by(case.settings.schedule, case.now)
    return Dequeue(barred) if barred and case.standing.queue is QueuePlace.DARNERS else None


def queued_by_a_person(case: Case) -> Wait | None:
    is_theirs = case.standing.queue is QueuePlace.OTHERS
    return Wait(WaitCode.QUEUE, case.now + 5 * MINUTE) if is_theirs else None


def ci_is_due(case: Case) -> StartCi | None:
    """Out of hours too, so that the fix is ready when the window opens."""
    return None if case.ci_has_started else StartCi()


def in_the_queue(case: Case) -> Wait | None:
    if not case.is_in_queue:
        return None
    return Wait(WaitCode.QUEUE, next_change(case.settings.schedule, case.now, 2 * MINUTE))


def checks_are_running(case: Case) -> Stopped | Wait | None:
    if all_are_in(case):
        return None
    if stops.is_late(case):
        return Stopped(MergeStop.CHECKS_TIMED_OUT)
    age = case.now - (case.fix.ci_started_at or case.now)
    return Wait(WaitCode.CHECKS, case.now + _backing_off(age))


def out_of_hours(case: Case) -> Wait | None:
    if (barred := shut_by(case.settings.schedule, case.now)) is None:
        return None
    return Wait(barred, next_change(case.settings.schedule, case.now, HOUR))


def base_has_moved(case: Case) -> ProveAgain | None:
    return None if case.fix.proved.base == case.base.tip else ProveAgain(case.base.tip)


_RULES: tuple[Callable[[Case], Decision | None], ...] = (
    stops.repository_changed,
    stops.branch_refused,
    merged,
    stops.handed_off,
    stops.no_longer_allowed,
    stops.paused_too_long,
    paused,
    just_opened,
    ci_start_was_cut_off,
    stops.unreadable,
    held,
    stops.in_conflict,
    queued_out_of_hours,
    stops.head_unverified,
    queued_by_a_person,
    ci_is_due,
    stops.checks_not_started,
    stops.checks_failed,
    stops.branch_behind,
    stops.carries_ci_skip,
    in_the_queue,
    stops.removed_from_queue,
    checks_are_running,
    out_of_hours,
    base_has_moved,
    stops.forge_disagrees,
)


def _land(case: Case) -> Decision:
    if case.base.queue:
        return Enqueue(case.fix.judged)
    landing = landing_for(case)
    return Merge(landing) if landing else Stopped(MergeStop.MERGE_CARRIES_CI_SKIP)


def _backing_off(age: float) -> float:
    return min(max(age / 4, MINUTE), 30 * MINUTE)
