"""Why a run stopped or left no fix. Each code is defined once, with its message and remedy."""

from enum import StrEnum
from typing import Self


class Code(StrEnum):
    """A stable name for scripts, with words for people."""

    message: str
    remedy: str

    def __new__(cls, value: str, message: str = "", remedy: str = "") -> Self:
        code = str.__new__(cls, value)
        code._value_ = value
        code.message = message
        code.remedy = remedy
        return code


class FailureCode(Code):
    NO_DIAGNOSIS = (
        "no_diagnosis",
        "The model gave no usable diagnosis.",
        "Use a stronger model, one that can call tools.",
    )
    BUDGET_EXHAUSTED = (
        "budget_exhausted",
        "The run reached its limit on cost, tokens or steps.",
        "Raise the limit and run again.",
    )
    TIMED_OUT = (
        "timed_out",
        "The run reached its time limit.",
        "Raise --max-minutes, or use a faster model or test command.",
    )
    ATTEMPTS_EXHAUSTED = (
        "attempts_exhausted",
        "No attempt at a fix held up.",
        "Start from the diagnosis and the failing test, or try a stronger model.",
    )
    MODEL_UNAVAILABLE = (
        "model_unavailable",
        "The model could not be reached, or stayed rate limited.",
        "Check the provider's status and the address, then run again.",
    )
    MODEL_REFUSED = (
        "model_refused",
        "The model declined to work on this error.",
        "Try another model.",
    )
    MODEL_REQUEST_REJECTED = (
        "model_request_rejected",
        "The provider rejected the request.",
        "Check the key, the model's name and the size of its context.",
    )
    INTERNAL_ERROR = (
        "internal_error",
        "darner hit a fault of its own.",
        "Run again with DARNER_DEBUG=1 and report the trace.",
    )
    DARNER_DISABLED = (
        "darner_disabled",
        "darner is off for the project.",
        "Turn it on with `darner enable`.",
    )
    CODE_QUALITY_DISABLED = (
        "code_quality_disabled",
        "Code Quality is off for the project.",
        "Turn it on with `darner settings set --code-quality true`.",
    )
    SECURITY_FINDING = (
        "security_finding",
        "The finding has security impact, and a fix would disclose it on a repository that "
        "is not known to be private.",
        "Read the finding on the issue, and fix it yourself.",
    )
    CANCELLED = ("cancelled", "A person cancelled the run.", "Start a new one if it is wanted.")
    ISSUE_CLOSED = (
        "issue_closed",
        "The issue was resolved, ignored or merged into another before the run began.",
        "Start a run yourself if it is still wanted.",
    )
    ISSUE_NOT_FOUND = (
        "issue_not_found",
        "The issue, or every stored event of it, no longer exists.",
        "Start a run when it is seen again.",
    )
    CONFIGURATION_INVALID = (
        "configuration_invalid",
        "The repository's darner.toml cannot be used.",
        "Correct it, check it with `darner doctor`, then start a new run.",
    )
    # Why a request on a forge's issue is not eligible.
    BOT_REQUEST = ("bot_request", "A bot cannot ask for a fix.", "Ask from a person's account.")
    REQUEST_EDITED = (
        "request_edited",
        "The comment that asks was edited, so its words may not be its author's.",
        "Ask again in a new comment.",
    )
    WRITE_ACCESS_REQUIRED = (
        "write_access_required",
        "The forge does not show write access for the person who asked.",
        "Have a maintainer ask. If they are one, see `darner status` for a missing permission.",
    )
    COMMAND_OFF = (
        "command_off",
        "The project does not take `@darner fix`.",
        "Add a trigger label, or run `darner settings set --fix-command true`.",
    )
    ISSUE_NOT_OPEN = ("issue_not_open", "The issue is closed.", "Reopen it, then ask again.")
    FIX_IN_PROGRESS = (
        "fix_in_progress",
        "A fix for the issue is under way, or waits for approval.",
        "Follow that run, or cancel it and ask again.",
    )
    FIX_OPEN = (
        "fix_open",
        "darner already has a pull request open for the issue.",
        "Ask for changes there, or close it and ask again.",
    )
    ISSUE_LIMIT = (
        "issue_limit",
        "The issue has had all the fixes that it may have in 24 hours.",
        "Ask again later, or raise the limit with `darner settings set --fixes-per-issue`.",
    )
    REPOSITORY_LIMIT = (
        "repository_limit",
        "The repository has had all the requested fixes that it may have in 24 hours.",
        "Ask again later, or raise the limit with `darner settings set --fixes-per-day`.",
    )
    NO_MODEL = (
        "no_model",
        "The server has no model.",
        "Give `darner serve` a provider's key or DARNER_MODEL_URL, then ask again.",
    )
    NO_SANDBOX = (
        "no_sandbox",
        "No sandbox runner is available, nor any other sandbox, to prove a fix in.",
        "Mend what `darner status` says of the sandbox, then ask again.",
    )
    NO_BUDGET = (
        "no_budget",
        "Too little of the day's budget is left for a run.",
        "Ask again on the next UTC day, or raise the budget with `darner budget`.",
    )
    TEXT_UNKNOWN = (
        "text_unknown",
        "The issue may have been edited since the request, and its earlier text is unknown.",
        "Read the issue as it stands, then ask again.",
    )
    RUN_REFUSED = (
        "run_refused",
        "The project starts no run on the issue for now.",
        "Clear what stands in the way, then ask again.",
    )
    TOO_UNCLEAR = (
        "too_unclear",
        "The issue is too unclear to fix.",
        "Add what happens, what should happen and how to see it, then ask again.",
    )
    # A queued run waits under each of these.
    REPOSITORY_UNAVAILABLE = (
        "repository_unavailable",
        "The run waits for the repository's server to answer.",
        "It tries again by itself.",
    )
    FEATURE_UNAVAILABLE = (
        "feature_unavailable",
        "The run waits for a model.",
        "Give `darner serve` a provider's key, or DARNER_MODEL_URL.",
    )
    RUNNER_UNAVAILABLE = (
        "runner_unavailable",
        "No sandbox runner is available, so the run waits.",
        "Start one with `darner runner`. `darner runners list` shows them.",
    )
    FEATURE_PAUSED = (
        "feature_paused",
        "The run waits while darner is paused.",
        "Run `darner resume`.",
    )
    PULL_REQUEST_LIMIT = (
        "pull_request_limit",
        "The run waits, since the project has as many fixes open or awaiting approval as it may.",
        "Merge, close or reject one, or raise the limit with `darner settings set`.",
    )
    SPEND_LIMIT = (
        "spend_limit",
        "The run waits, since it could pass the day's budget.",
        "Wait for the next UTC day, or raise `darner budget` or Code Quality's daily limit.",
    )


class SkipCode(Code):
    """Why a run that finished hands over no fix."""

    DIAGNOSE_ONLY = (
        "diagnose_only",
        "The project's autonomy stops at a diagnosis.",
        "For fixes, run `darner settings set --autonomy open_pr`.",
    )
    SOURCE_UNAVAILABLE = (
        "source_unavailable",
        "darner could not read, or could not prove a fix on, the code that threw the error.",
        "Read the diagnosis, and the run's `source_unavailable`.",
    )
    FORGE_REQUIRED = (
        "forge_required",
        "The repository is on no forge that darner is connected to, so the fix stays on the run.",
        "Apply the run's diff with `git apply`.",
    )
    NOT_FIXABLE = (
        "not_fixable",
        "No change to this repository fixes the error.",
        "Read the diagnosis.",
    )
    LOW_CONFIDENCE = (
        "low_confidence",
        "The diagnosis is too uncertain to build a fix on.",
        "Read the diagnosis. An event with frame variables often settles it.",
    )
    NO_PATCH = ("no_patch", "The fix changes no file.", "Read the diagnosis.")
    ALREADY_FIXED = (
        "already_fixed",
        "The error reproduces on the deployed commit, and the newer code no longer has it.",
        "Deploy the newer commit.",
    )
    NOT_REPRODUCED = (
        "not_reproduced",
        "Nothing that darner ran or read shows this problem in the code, so it made no fix.",
        "Read the proof for what darner ran.",
    )
    POSSIBLE_CREDENTIAL = (
        "possible_credential",
        "The fix adds something that looks like a credential, so it was not kept.",
        "Make the change yourself from the diagnosis.",
    )
    POSSIBLE_PERSONAL_DATA = (
        "possible_personal_data",
        "The fix adds an email address to a public repository, so it was not kept.",
        "Make the change yourself from the diagnosis.",
    )
    PATCH_REJECTED = (
        "patch_rejected",
        "The fix breaks a rule on what a patch may change.",
        "Read the violations, then make the change yourself.",
    )
    PUBLISH_FAILED = (
        "publish_failed",
        "The fix could not be committed, or its pull request was refused.",
        "Apply its diff yourself with `git apply`.",
    )
    UNGATED_WORKFLOWS = (
        "ungated_workflows",
        "A workflow could run the fix with privileges before a person approves it.",
        "Run `darner check workflows` for the edits that clear it, or trust the jobs.",
    )
    CONVENTION_UNSATISFIABLE = (
        "convention_unsatisfiable",
        "No title can meet the repository's commit convention.",
        "Relax the convention, or apply the fix yourself.",
    )
    PULL_REQUEST_OPEN = (
        "pull_request_open",
        "darner already has a pull request for this issue.",
        "Review it, or close it and run again.",
    )
    ALREADY_ADDRESSED = (
        "already_addressed",
        "Someone's open pull request already addresses this issue.",
        "Review that one, or close it and run again.",
    )
    PULL_REQUEST_CLOSED = (
        "pull_request_closed",
        "The pull request is no longer open.",
        "Start a new run if the error remains.",
    )
    PERMISSION_MISSING = (
        "permission_missing",
        "darner lacks a permission on the repository.",
        "Grant it; `darner doctor` names what is missing.",
    )
    ACCESS_LOST = (
        "access_lost",
        "darner can no longer reach the repository with its credential.",
        "Renew the token, or install the app on the repository again.",
    )
    REPOSITORY_CHANGED = (
        "repository_changed",
        "The repository is not the one that the fix was written for.",
        "Start a new run.",
    )
    BASE_MOVED = (
        "base_moved",
        "The production branch no longer holds the code that the fix was proved on.",
        "Start a new run on the branch as it stands.",
    )
    SHADOW = (
        "shadow",
        "The project's publication is shadow, so the fix stays on the run.",
        "To open fixes, run `darner settings set --publication approval`.",
    )
    DECLINED = ("declined", "A person rejected the fix.", "Start a new run for another.")
    APPROVAL_EXPIRED = (
        "approval_expired",
        "Nobody approved the fix in time.",
        "Offer it again with `darner runs publish`.",
    )
    REVISION_UNPROVEN = (
        "revision_unproven",
        "The revision is not proven, and the fix that it would replace is.",
        "Apply the run's diff yourself, or ask again in other words.",
    )
    REVIEW_UNRESOLVED = (
        "review_unresolved",
        "The fix did not pass darner's review, and this kind of fix goes out only if it does.",
        "Read the review, then finish the run's diff yourself.",
    )
    REVIEW_FIXES_OFF = (
        "review_fixes_off",
        "Fixes of review findings were turned off, or their sign-off was withdrawn.",
        "Apply the run's diff yourself, or have them turned on and ask again.",
    )
    DUPLICATE_IN_REPOSITORY = (
        "duplicate_in_repository",
        "Another project on the repository has a pull request open for the same finding.",
        "Review that one.",
    )
    SECURITY_FINDING = (
        "security_finding",
        FailureCode.SECURITY_FINDING.message,
        FailureCode.SECURITY_FINDING.remedy,
    )
    HEAD_MOVED = (
        "head_moved",
        "The pull request's head has moved since the review.",
        "Review it again, then ask for the fix.",
    )
    LINEAGE_CAP = (
        "lineage_cap",
        "The run follows up earlier fixes, whose lineage has opened all that it may.",
        "Read the lineage's pull requests together, and fix the rest yourself.",
    )
    LINEAGE_HELD = (
        "lineage_held",
        "The run follows up earlier fixes, and their lineage is held.",
        "Make the change yourself from the diagnosis.",
    )
    LINEAGE_WAITING = (
        "lineage_waiting",
        "A recent fix may have caused the error, and darner waits to see what follows from that.",
        "A new run starts by itself. `darner runs start` starts one now.",
    )
    LINEAGE_COVERED = (
        "lineage_covered",
        "The fix that caused the error has been mended, and the error has not been seen since.",
        "darner resolves the issue if it stays quiet for 14 days, and runs again if it does not.",
    )
    REVERT_CONFLICTS = (
        "revert_conflicts",
        "The fix cannot be reverted cleanly, since its lines have changed.",
        "Revert it yourself, or take the follow-up's fix.",
    )
    REVERT_NOT_REVISED = (
        "revert_not_revised",
        "The pull request is a revert, which no model changes.",
        "Push the change to its branch yourself.",
    )
    BRANCH_MOVED = (
        "branch_moved",
        "The fix's branch has commits that are not darner's, and darner overwrites none.",
        "Apply the fix to that branch yourself.",
    )


class RunFailure(Exception):
    """Ends a run with a failure code. `detail` is one sentence on this occurrence.

    `turned_away` says that the provider did no work for the call, and so bills none.
    """

    def __init__(self, code: FailureCode, detail: str = "", *, turned_away: bool = False) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.turned_away = turned_away or code is FailureCode.MODEL_REQUEST_REJECTED


class ContextOverflow(RunFailure):
    """The conversation no longer fits the model."""
