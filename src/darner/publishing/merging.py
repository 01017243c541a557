"""Takes a fix one step towards merging: reads the forge, and carries out the verdict."""

from collections.abc import Callable
from dataclasses import replace

from darner.forges.interface import Unavailable
from darner.forges.records import MergeAnswer
from darner.git.merging import Conflict
from darner.policy.merging.decisions import (
    Decision,
    Dequeue,
    Enqueue,
    Held,
    Merge,
    StartCi,
    Stopped,
)
from darner.policy.merging.memory import remember, with_ci, with_queue
from darner.policy.merging.verdict import decide_merge
from darner.policy.workflows.facts import Stage
from darner.proof.moved import AlreadyFixed, Carried
from darner.publishing.ci import tell_of_ci
from darner.publishing.destination import Destination
from darner.publishing.handover import Handover, Terms
from darner.publishing.merge_ending import begin_ci, end, retry_after
from darner.publishing.merge_reading import read_snapshot
from darner.publishing.outcomes import CiOutcome, Opened, Skipped
from darner.publishing.refusals import ending_in_a_code
from darner.publishing.snapshot import Snapshot
from darner.records.merging import MergeRecord, MergeSettings, Progress, Proved
from darner.records.proof import Proof
from darner.records.skips import SkipCode
from darner.records.stops import MergeStop
from darner.records.times import MINUTE

_STOPS = {
    SkipCode.ACCESS_LOST: MergeStop.PERMISSION_MISSING,
    SkipCode.PERMISSION_MISSING: MergeStop.PERMISSION_MISSING,
    SkipCode.REPOSITORY_CHANGED: MergeStop.REPOSITORY_CHANGED,
    SkipCode.PULL_REQUEST_CLOSED: MergeStop.BRANCH_REFUSED,
    SkipCode.BASE_MOVED: MergeStop.NOT_MERGEABLE,
}


def new_record(opened: Opened, handover: Handover, terms: Terms, now: float) -> MergeRecord:
    """For a pull request that `publish` has just opened from this handover, under these terms."""
    if handover.provenance is None or terms.repository_id is None:
        raise ValueError("A merge needs the fix's provenance and the repository's id.")
    return MergeRecord(
        repository_id=terms.repository_id,
        number=opened.number,
        branch=opened.branch,
        base_branch=handover.production_branch,
        opened_at=now,
        opened_to_merge=terms.may_merge,
        provenance=handover.provenance,
        paths=tuple(handover.fix.patch.paths),
        commits=opened.commits,
        judged=opened.commits[0],
        proved=_proved(handover.base, handover.verdict.proof),
        review=handover.review.verdict,
        holds=opened.holds,
        due_at=now,
    )


def with_proof(
    fix: MergeRecord, base: str, found: Carried | AlreadyFixed | Conflict
) -> MergeRecord:
    """Answers `ProveAgain` with what `prove_on_head` found on that base."""
    if isinstance(found, Carried):
        proved = _proved(base, found.verdict.proof)
        return replace(fix, proved=proved, proofs_repeated=fix.proofs_repeated + 1)
    reason = MergeStop.NOT_MERGEABLE if isinstance(found, Conflict) else MergeStop.ALREADY_FIXED
    return replace(fix, stop=reason) if fix.ended_at is None else fix


def advance(
    to: Destination,
    fix: MergeRecord,
    settings: MergeSettings,
    terms: Terms,
    now: float,
    store: Callable[[MergeRecord], None],
    is_current: Callable[[], bool] = lambda: True,
) -> Decision:
    """Read, decide and act once. Call it again at the stored record's `due_at`.

    `ProveAgain` is the caller's to carry out, since it takes a sandbox. No forge error is raised.
    `is_current` is asked last before a merge: whether all that was given still holds.
    """
    snapshot = read_snapshot(to, fix, settings, now)
    decision = decide_merge(snapshot)
    store(fix := remember(snapshot, decision))
    if (after := carry_out(to, fix, decision, settings, terms, now, is_current)) != fix:
        store(after)
    return decision


def carry_out(
    to: Destination,
    fix: MergeRecord,
    decision: Decision,
    settings: MergeSettings,
    terms: Terms,
    now: float,
    is_current: Callable[[], bool] = lambda: True,
) -> MergeRecord:
    """`fix` is what `remember` gave. Whatever stands in the way is left for the next verdict."""

    def still_stands() -> bool:
        """No forge pins a merge to the labels or the base, so look again at the last moment."""
        return decide_merge(read_snapshot(to, fix, settings, now)) == decision and is_current()

    @ending_in_a_code
    def act() -> MergeRecord:
        match decision:
            case StartCi():
                return _start_ci(to, fix, terms, now)
            case Merge() | Enqueue() if not _an_owner_can_push(to, terms):
                return replace(fix, stop=MergeStop.PERMISSION_MISSING)
            case Merge(landing) if still_stands():
                return _answered(fix, to.forge.merging.merge(fix.number, landing), now)
            case Enqueue():
                return _enqueue(to, fix, terms, now, still_stands)
            case Dequeue():
                to.forge.merging.dequeue(fix.number)
                return with_queue(fix, Progress.NONE)
        return fix

    if isinstance(decision, Held | Stopped):
        return end(to, fix, decision, terms, now)
    try:
        outcome = act()
    except Unavailable as outage:
        return replace(fix, due_at=now + retry_after(outage))
    if isinstance(outcome, Skipped):
        if isinstance(decision, StartCi):
            reason = _STOPS.get(outcome.code, MergeStop.REQUEST_REJECTED)
            return replace(fix, stop=reason, ci=Progress.NONE)
        return replace(fix, stop=_STOPS.get(outcome.code, MergeStop.BLOCKED_BY_RULES))
    return outcome


def _an_owner_can_push(to: Destination, terms: Terms) -> bool:
    logins = terms.merges_for
    return logins is None or any(to.forge.role(login).can_write for login in logins)


def _start_ci(to: Destination, fix: MergeRecord, terms: Terms, now: float) -> MergeRecord:
    start, private = begin_ci(to, fix, terms)
    if start.outcome is CiOutcome.HELD:
        return replace(fix, ci=Progress.NONE, holds=(*fix.holds, *start.holds))
    if start.outcome is not CiOutcome.ALREADY_STARTED:
        tell_of_ci(to, start, fix.commits[-1], terms, private=private)
    return with_ci(fix, start.pull.commits[-1], now)


def _enqueue(
    to: Destination, fix: MergeRecord, terms: Terms, now: float, still_stands: Callable[[], bool]
) -> MergeRecord:
    repository = Snapshot(to, terms, fix.base_branch)
    if not repository.repository.find_commit(fix.judged):
        return _answered(fix, MergeAnswer.HEAD_MOVED, now)
    if ungated := repository.gate(Stage.QUEUE, {"fix": fix.judged}).hold:
        return replace(fix, holds=(*fix.holds, ungated))
    if not still_stands():
        return fix
    answer = to.forge.merging.enqueue(fix.number, fix.judged)
    is_in = answer is MergeAnswer.ACCEPTED
    return with_queue(fix, Progress.DONE) if is_in else _answered(fix, answer, now)


def _answered(fix: MergeRecord, answer: MergeAnswer, now: float) -> MergeRecord:
    """Only the next reading says that a fix has merged, so a lost answer changes nothing."""
    if answer is MergeAnswer.ACCEPTED:
        return fix
    return replace(fix, refusals=fix.refusals + 1, due_at=now + MINUTE)


def _proved(base: str, proof: Proof) -> Proved:
    return Proved(base, proof.status, tuple(suspicion.code for suspicion in proof.suspicions))
