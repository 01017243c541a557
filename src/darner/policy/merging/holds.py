"""Each reason to hand a fix to a person."""

from collections.abc import Iterable

from darner.policy.merging import limits
from darner.policy.merging.case import Case
from darner.policy.merging.checks import any_failed, required_results
from darner.policy.merging.provenance import is_an_error, provenance_holds
from darner.policy.patches.verdict import human_review_holds
from darner.records.base_branch import BaseBranch
from darner.records.checks import ACTIONS, CheckState
from darner.records.excerpts import some_of
from darner.records.holds import ABOUT_MERGING, Hold, HoldCode, hold, merged_holds
from darner.records.merging import MergeRecord, MergeSettings
from darner.records.proof import Proof, ProofStatus, Suspicion
from darner.records.pulls import PullRequest
from darner.records.statuses import IssueSource

HUMAN_REVIEW_LABEL = "needs-human-review"
# Rules on what may merge. Any other may have a say in what CI may run.
_RULES_ABOUT_MERGING = frozenset(
    {
        "required_signatures",
        "required_review_thread_resolution",
        "commit_message_pattern",
        "commit_author_email_pattern",
        "committer_email_pattern",
        "file_path_restriction",
        "file_extension_restriction",
        "max_file_path_length",
        "max_file_size",
        "block_on_official_review_requests",
    }
)


def own_holds(fix: MergeRecord, settings: MergeSettings) -> list[Hold]:
    """Those that need no word from the forge."""
    kept_for_people = human_review_holds(fix.paths, settings.human_review_paths)
    return [*fix.holds, *provenance_holds(fix.provenance), *kept_for_people]


def all_holds(case: Case) -> tuple[Hold, ...]:
    found = [
        *own_holds(case.fix, case.settings),
        *pull_holds(case.pull),
        *(rule(case) for rule in (person_merges, unproven, person_commits, unchecked_rules)),
    ]
    # What the branch asks of a merge is no concern of darner's when a person merges.
    if not any(one and one.code is HoldCode.PERSON_MERGES for one in found):
        found += (rule(case) for rule in _ON_MERGING_ALONE)
    return merged_holds(filter(None, found))


def ask_only_about_merging(holds: Iterable[Hold], case: Case) -> bool:
    """If so, CI may still run the fix. For two codes, that depends on the case."""
    proved, base = case.fix.proved, case.base
    suspicions = tuple(Suspicion(code, "", None) for code in proved.suspicions)
    here = {
        HoldCode.UNPROVEN: Proof(proved.status, suspicions=suspicions).proven,
        HoldCode.UNCHECKED_RULES: base.whole and _RULES_ABOUT_MERGING.issuperset(base.unchecked),
    }
    return all(here.get(one.code, one.code in ABOUT_MERGING) for one in holds)


def pull_holds(pull: PullRequest) -> list[Hold]:
    """Those that people give on the forge."""
    applies = {
        HoldCode.DRAFT: pull.draft,
        HoldCode.LABEL: HUMAN_REVIEW_LABEL in map(str.lower, pull.labels),
        HoldCode.CHANGES_REQUESTED: pull.change_requested,
    }
    return [hold(code) for code, found in applies.items() if found]


def rules_against_ci(base: BaseBranch) -> Hold | None:
    """A rule can run a workflow that is in no file that the gate reads."""
    if not base.rulesets_read:
        return _because(HoldCode.UNCHECKED_RULES, "darner could not read all of the rules")
    others = (name for name in base.unchecked if name not in _RULES_ABOUT_MERGING)
    return _naming(HoldCode.UNCHECKED_RULES, "Not checked", others)


def person_merges(case: Case) -> Hold | None:
    """A fix that opened while merging was off stays a person's, and so does a revised one."""
    is_darners = case.fix.opened_to_merge and not case.fix.revised
    return None if is_darners else hold(HoldCode.PERSON_MERGES)


def unproven(case: Case) -> Hold | None:
    """The test must have shown the production error, with no suspicion. A build need only fail."""
    fix, enough = case.fix, [ProofStatus.REPRODUCED]
    if fix.provenance.source is IssueSource.BUILD:
        enough.append(ProofStatus.FAILS_BEFORE)
    if fix.proved.status not in enough or not is_an_error(fix.provenance):
        return _because(HoldCode.UNPROVEN, "No test reproduced a production error")
    if fix.proved.suspicions:
        return _naming(HoldCode.UNPROVEN, "The proof has suspicions", fix.proved.suspicions)
    if fix.proofs_repeated >= limits.PROOFS_REPEATED and fix.proved.base != case.base.tip:
        return _because(HoldCode.UNPROVEN, "The base branch moves faster than darner can prove")
    return None


def person_commits(case: Case) -> Hold | None:
    shown = {case.pull.head_commit, *(commit.id for commit in case.standing.commits)}
    return None if shown <= set(case.fix.commits) else hold(HoldCode.PERSON_COMMITS)


def unchecked_rules(case: Case) -> Hold | None:
    if not case.base.whole:
        return _because(HoldCode.UNCHECKED_RULES, "darner could not read all of the rules")
    return _naming(HoldCode.UNCHECKED_RULES, "Not checked", case.base.unchecked)


def public_repository(case: Case) -> Hold | None:
    """It opened with no approval, and in words that were meant for a private repository."""
    return None if case.base.private else hold(HoldCode.PUBLIC_REPOSITORY)


def no_required_checks(case: Case) -> Hold | None:
    has_none = case.base.whole and not case.base.required_checks
    return hold(HoldCode.NO_REQUIRED_CHECKS) if has_none else None


def repository_requires_approval(case: Case) -> Hold | None:
    """An approval that was already given does not release it."""
    return hold(HoldCode.REPOSITORY_REQUIRES_APPROVAL) if case.base.required_approvals else None


def rules_bypass(case: Case) -> Hold | None:
    return hold(HoldCode.RULES_BYPASS) if case.base.darner_can_bypass else None


def no_checks(case: Case) -> Hold | None:
    is_silent = not case.checks.found and case.clocks.checks >= limits.FOR_ANY_CHECK
    return hold(HoldCode.NO_CHECKS) if is_silent else None


def required_check_skipped(case: Case) -> Hold | None:
    """A forge lets a skipped job satisfy a required check; darner does not."""
    # A job is also skipped when one that it needs has failed, and that is the better reason.
    ended = () if any_failed(case) else (CheckState.SKIPPED, CheckState.NEUTRAL)
    skipped = [check.name for check in required_results(case) if check.state in ended]
    return _naming(HoldCode.REQUIRED_CHECK_SKIPPED, "Did not pass", skipped)


def untrusted_check(case: Case) -> Hold | None:
    """A required check from outside the forge's own workflows counts once the owner trusts it."""
    outside = [
        check.name
        for check in required_results(case)
        if check.reporter != ACTIONS and not check.is_among(case.settings.trusted_ci)
    ]
    return _naming(HoldCode.CI_OUTSIDE_ACTIONS, "Not trusted", outside)


_ON_MERGING_ALONE = (
    public_repository,
    no_required_checks,
    repository_requires_approval,
    rules_bypass,
    no_checks,
    required_check_skipped,
    untrusted_check,
)


def _because(code: HoldCode, why: str) -> Hold:
    return Hold(code, (), f"{why}. {code.remedy}")


def _naming(code: HoldCode, what: str, names: Iterable[str]) -> Hold | None:
    distinct = list(dict.fromkeys(names))
    return _because(code, f"{what}: {some_of(distinct)}") if distinct else None
