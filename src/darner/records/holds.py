"""Why a fix waits for a person, and why a patch is rejected."""

from collections.abc import Iterable
from dataclasses import dataclass

from darner.records.codes import Code

DEFAULT_MAX_FILES = 20
DEFAULT_MAX_LINES = 500
_ASKED = "Answer the question, then merge it yourself."


class HoldCode(Code):
    """A held fix may open, and never merges by itself."""

    PATH = (
        "path",
        "The fix changes infrastructure, or a path that is kept for human review.",
        "Review those files, then merge it yourself.",
    )
    SENSITIVE_PATH = (
        "sensitive_path",
        "The fix changes access control, secrets, automation, dependencies or configuration.",
        "Review those files, then merge it yourself.",
    )
    RISKY_CHANGE = (
        "risky_change",
        "The fix changes a numeric conversion near a limit, a permission or money.",
        "Try NaN, infinity and a negative number against the check, then merge it yourself.",
    )
    COMMIT_CONVENTION = (
        "commit_convention",
        "No title that darner can write meets the repository's commit convention.",
        "Edit the title, then merge it yourself.",
    )
    UNPROVEN = ("unproven", "The proof does not vouch for the fix.", "Try the fix yourself.")
    NO_TEST = ("no_test", "The fix adds no test.", "Check whether a test could cover it.")
    REVIEW_UNRESOLVED = (
        "review_unresolved",
        "The fix did not pass darner's review.",
        "Read the findings, and decide whether to finish it.",
    )
    REVIEW_NOTES = ("review_notes", "The review passed with notes.", "Read them before you merge.")
    CHOICES_TO_CONFIRM = (
        "choices_to_confirm",
        "The fix decides behaviour that its reviewers did not both clear.",
        "Confirm each choice before you merge.",
    )
    IRREVERSIBLE = ("irreversible", "A reviewer asks about an effect that can't be undone.", _ASKED)
    TRUST_BOUNDARY = ("trust_boundary", "A reviewer asks about who gains access.", _ASKED)
    BREAKS_CONTRACT = ("breaks_contract", "A reviewer asks about what callers rely on.", _ASKED)
    BILLING = ("billing", "A reviewer asks about an effect on payments.", _ASKED)
    UNEXPLAINED = ("unexplained", "A reviewer asks about a change with no reason given.", _ASKED)
    NOT_REVIEWABLE = ("not_reviewable", "A reviewer could not judge a part of the fix.", _ASKED)
    INTERRUPTED = (
        "interrupted",
        "The run was stopped while it published the fix.",
        "Read the fix, and close it if it is not wanted.",
    )
    PERSON_MERGES = ("person_merges", "A person merges this fix.", "Review it, then merge it.")
    DRAFT = ("draft", "The pull request is a draft.", "Review it and mark it ready.")
    LABEL = (
        "label",
        "The pull request has the needs-human-review label.",
        "Review it, then merge it yourself.",
    )
    CHANGES_REQUESTED = ("changes_requested", "Someone asked for changes.", "Settle that review.")
    PERSON_COMMITS = (
        "person_commits",
        "Someone else pushed to the fix's branch.",
        "Finish the fix and merge it yourself.",
    )
    UNGATED_WORKFLOWS = (
        "ungated_workflows",
        "A workflow could run the fix with privileges before a person approves it.",
        "Read the fix before CI runs on it. `darner check workflows --stage ci` names the jobs.",
    )
    CI_OUTSIDE_ACTIONS = (
        "ci_outside_actions",
        "CI or previews may run on a service whose approval rules darner can't read.",
        "Read the fix before CI runs on it, or trust that service.",
    )
    PUBLIC_SOURCE = (
        "public_source",
        "The error came by a way that anyone can send to, so a stranger may have shaped the fix.",
        "Read the fix as you would a stranger's, before CI runs on it.",
    )
    PUBLIC_REPOSITORY = (
        "public_repository",
        "The repository is no longer private.",
        "Read what the pull request and its commit disclose, then merge or close it yourself.",
    )
    ISSUE_CLOSED = (
        "issue_closed",
        "The fix's issue was resolved or ignored.",
        "Merge it yourself if you still want it, or close it.",
    )
    CLIENT_REPORTED_COMMIT = (
        "client_reported_commit",
        "Nothing that darner trusts says which commit threw the error.",
        "Check that the fix suits the deployed code, then merge it yourself.",
    )
    NO_CHECKS = (
        "no_checks",
        "No CI ran on the fix.",
        "Run your checks on it, then merge it yourself.",
    )
    REQUIRED_CHECK_SKIPPED = (
        "required_check_skipped",
        "A required check ended without passing or failing.",
        "Make that check run, then merge it yourself.",
    )
    NO_REQUIRED_CHECKS = (
        "no_required_checks",
        "The base branch requires no check, so none vouches for the fix.",
        "Merge this one yourself, and require a check for the next.",
    )
    REPOSITORY_REQUIRES_APPROVAL = (
        "repository_requires_approval",
        "The base branch requires an approving review.",
        "Review it, then merge it yourself.",
    )
    RULES_BYPASS = (
        "rules_bypass",
        "darner can bypass the base branch's rules, so they would not catch its mistake.",
        "Merge this one yourself, and make the rules bind darner for the next.",
    )
    UNCHECKED_RULES = (
        "unchecked_rules",
        "The base branch has a rule that darner does not check, or could not read.",
        "See that the fix meets it, then merge it yourself.",
    )
    LINEAGE_UNDOES_PARENT = (
        "lineage_undoes_parent",
        "The fix changes lines that an earlier fix added.",
        "Check that the earlier error stays fixed, then merge it yourself.",
    )
    LINEAGE_CAP = (
        "lineage_cap",
        "The fix follows as many earlier ones as it may.",
        "Read them together, and look for a cause that they all missed.",
    )
    LINEAGE_HELD = (
        "lineage_held",
        "An earlier fix that this one follows was held, stopped or closed.",
        "See whether that reason still applies, then merge it yourself.",
    )
    EARLIER_FIX_REVERTED = (
        "earlier_fix_reverted",
        "An earlier fix of this issue was merged, and then taken out again.",
        "An earlier fix of this issue was reverted. Find out why before you merge this one.",
    )
    RECENT_REGRESSIONS = (
        "recent_regressions",
        "Fixes that darner merged lately caused new errors.",
        "Review it, then merge it yourself.",
    )


@dataclass(frozen=True)
class Hold:
    """`question` tells a person what to look at."""

    code: HoldCode
    paths: tuple[str, ...]
    question: str


# These ask whether to merge the fix. Every other hold also asks whether CI may run it.
ABOUT_MERGING = (
    HoldCode.BILLING,
    HoldCode.BREAKS_CONTRACT,
    HoldCode.CHOICES_TO_CONFIRM,
    HoldCode.COMMIT_CONVENTION,
    HoldCode.EARLIER_FIX_REVERTED,
    HoldCode.NO_TEST,
    HoldCode.PERSON_MERGES,
    HoldCode.REPOSITORY_REQUIRES_APPROVAL,
    HoldCode.REVIEW_NOTES,
    HoldCode.RISKY_CHANGE,
    HoldCode.RULES_BYPASS,
)


def hold(code: HoldCode) -> Hold:
    return Hold(code, (), code.remedy)


def merged_holds(holds: Iterable[Hold]) -> tuple[Hold, ...]:
    """One hold of each code, with the paths of them all."""
    found: dict[HoldCode, Hold] = {}
    for one in holds:
        first = found.get(one.code, one)
        paths = tuple(dict.fromkeys((*first.paths, *one.paths)))
        found[one.code] = Hold(one.code, paths, first.question)
    return tuple(found.values())


class ViolationCode(Code):
    """A patch with a violation is rejected."""

    TOO_MANY_FILES = (
        "too_many_files",
        "The patch changes more files than the limit.",
        "Make a narrower change.",
    )
    TOO_MANY_LINES = (
        "too_many_lines",
        "The patch changes more lines than the limit.",
        "Make a narrower change.",
    )
    OUTSIDE_TREE = (
        "outside_tree",
        "The patch reaches outside the repository or into .git.",
        "Change only the repository's own files.",
    )
    PATH_NOT_ALLOWED = (
        "path_not_allowed",
        "The patch changes a file outside the allowed paths.",
        "Stay within the allowed paths.",
    )
    DENIED_PATH = ("denied_path", "The patch changes a denied path.", "Leave it as it was.")
    PROTECTED_PATH = (
        "protected_path",
        "The patch changes CI, a Git hook, code owners, a secret file or darner.toml.",
        "Leave that change to a person.",
    )
    LOCK_FILE = (
        "lock_file",
        "The patch changes a lock file.",
        "Work with the versions that are installed.",
    )
    SYMLINK = (
        "symlink",
        "The patch adds, changes or removes a symbolic link.",
        "Change the file that it points to.",
    )
    SUBMODULE = (
        "submodule",
        "The patch changes a submodule or where one comes from.",
        "Make that change in the submodule's own repository.",
    )
    GIT_ATTRIBUTES = (
        "git_attributes",
        "The patch changes Git attributes, which can hide a file from review or filter it.",
        "Leave that change to a person.",
    )
    FILE_MODE = (
        "file_mode",
        "The patch changes which files are executable.",
        "Keep each file's mode, and add only plain files.",
    )
    BINARY_FILE = (
        "binary_file",
        "The patch writes a binary file, which a diff does not show.",
        "Have the code or the test build those bytes.",
    )


@dataclass(frozen=True)
class Violation:
    """`message` says what this patch did; `code.remedy` says what to do about it."""

    code: ViolationCode
    paths: tuple[str, ...]
    message: str
