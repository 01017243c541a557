"""Starts a fix's CI, once, with a commit that does not skip it."""

from collections.abc import Sequence
from dataclasses import replace

from darner.git.commits import commits_since, merge_bases, read_commit, write_commit
from darner.git.mirror import BranchMoved, PushRefused
from darner.policy.merging.holds import pull_holds
from darner.policy.workflows.facts import Stage
from darner.publishing.destination import Destination
from darner.publishing.handover import Terms
from darner.publishing.holds import against_ci
from darner.publishing.outcomes import CiOutcome, CiStart, Opened, Skipped
from darner.publishing.refusals import Refused, ending_in_a_code, refusals
from darner.publishing.rendering import render
from darner.publishing.snapshot import Snapshot
from darner.records.holds import Hold, HoldCode, hold
from darner.records.pulls import PullState
from darner.records.skips import SkipCode

# The last line of a commit message.
SKIP_CI = "Darner-CI: [skip ci]\n"


@ending_in_a_code
def start_ci(
    to: Destination,
    opened: Opened,
    terms: Terms,
    *,
    holds: Sequence[Hold] = (),
    asked_by: str | None = None,
) -> CiStart | Skipped:
    """Start CI unless something holds it, and say in a comment what happened.

    `holds` are those that only the caller knows. `asked_by` is the login behind `@darner ci`:
    with write access, that person's word outweighs every hold. It can be repeated.
    """
    if asked_by is not None and not to.forge.role(asked_by).can_write:
        return CiStart(CiOutcome.NOT_ALLOWED, opened)
    asked = asked_by is not None
    start, private = try_ci(to, opened, terms, holds=holds, asked=asked)
    if start.outcome is CiOutcome.ALREADY_STARTED:
        return start
    note = tell_of_ci(to, start, opened.commits[-1], terms, private=private, asked=asked)
    return replace(start, pull=replace(start.pull, notes=(*opened.notes, *note)))


def try_ci(
    to: Destination,
    opened: Opened,
    terms: Terms,
    *,
    holds: Sequence[Hold] = (),
    asked: bool = False,
) -> tuple[CiStart, bool]:
    """`start_ci` without its comment, and whether the repository is private."""
    pull = to.forge.pull_request(opened.number)
    if pull is None or pull.state is not PullState.OPEN:
        raise Refused(Skipped.of(SkipCode.PULL_REQUEST_CLOSED))
    now = Snapshot(to, terms, pull.base_branch)
    last, tip = opened.commits[-1], now.repository.tip(opened.branch)
    is_known = now.repository.find_commit(last) or to.mirror.fetch_commit(to.forge.remote(), last)
    starters = _starters(now, opened) if is_known else None
    if starters == {}:
        start = CiStart(CiOutcome.ALREADY_STARTED, opened)
    elif starters and tip and (landed := _landed(now, starters, tip)):
        start = _started(opened, landed, starters[landed])
    elif not starters or tip != last:
        start = _left_to_a_person(opened)
    elif not asked and (
        found := against_ci([*opened.holds, *holds, *pull_holds(pull), *ci_holds(now, last)])
    ):
        start = CiStart(CiOutcome.HELD, opened, found)
    else:
        start = _push(to, opened, starters)
    return start, now.facts.private


def tell_of_ci(
    to: Destination, start: CiStart, last: str, terms: Terms, *, private: bool, asked: bool = False
) -> tuple[str, ...]:
    """One comment for each commit that skips CI, which `last` is. Gives a note if it is refused."""
    facts = {"outcome": start.outcome, "holds": start.holds, "commit": start.pull.commits[-1]}
    setting = {"asked": asked, "terms": terms, "private": private}
    text = render("ci", to.redactor, str, {**facts, **setting}) or start.outcome.message
    return refusals(comment=lambda: to.forge.ensure_comment(start.pull.number, f"ci/{last}", text))


def ci_holds(now: Snapshot, commit: str) -> list[Hold]:
    """What the repository's CI could do with this commit before a person approves it."""
    found = now.gate(Stage.CI, {"fix": commit}).hold, now.outside_ci(commit), now.rules_hold
    return [*filter(None, found)]


def _starters(now: Snapshot, opened: Opened) -> dict[CiOutcome, str]:
    """The commits that would start CI, best first. None is needed once the last one skips none."""
    repository, last = now.repository, opened.commits[-1]
    skipping = read_commit(repository, last)
    if not skipping.message.endswith(SKIP_CI):
        return {}
    starters = {}
    bases = merge_bases(repository, last, now.tip)
    if len(bases) == 1 and set(commits_since(repository, now.tip, last)) <= set(opened.commits):
        message = skipping.message.removesuffix(SKIP_CI)
        starters[CiOutcome.CLEAN_COPY] = replace(skipping, parents=(bases[0],), message=message)
    # The same subject passes the same commit checks.
    message = skipping.message.partition("\n")[0] + "\n\nThis commit is empty, and starts CI.\n"
    starters[CiOutcome.COMMIT_ON_TOP] = replace(skipping, parents=(last,), message=message)
    return {way: write_commit(repository, commit) for way, commit in starters.items()}


def _landed(now: Snapshot, starters: dict[CiOutcome, str], tip: str) -> CiOutcome | None:
    """How an earlier attempt started CI, if it was cut off after its push."""
    return next((way for way, made in starters.items() if now.repository.holds(tip, made)), None)


def _push(to: Destination, opened: Opened, starters: dict[CiOutcome, str]) -> CiStart:
    for way, commit in starters.items():
        try:
            to.push(commit, opened.branch, expected=opened.commits[-1])
        except BranchMoved:
            break
        except PushRefused:
            if way is CiOutcome.COMMIT_ON_TOP:
                raise
        else:
            return _started(opened, way, commit)
    return _left_to_a_person(opened)


def _started(opened: Opened, way: CiOutcome, commit: str) -> CiStart:
    return CiStart(way, replace(opened, commits=(*opened.commits, commit)))


def _left_to_a_person(opened: Opened) -> CiStart:
    return CiStart(CiOutcome.HELD, opened, (hold(HoldCode.PERSON_COMMITS),))
