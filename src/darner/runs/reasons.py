"""Why a run does not start."""

from dataclasses import dataclass

from darner.projects.binding import BlockerCode
from darner.records.codes import Code
from darner.records.failures import FailureCode


class NoRunCode(Code):
    ISSUE_MERGED = (
        "issue_merged",
        "The issue was merged into another.",
        "Use that one.",
    )
    RUN_IN_PROGRESS = (
        "darner_run_in_progress",
        "The issue has a run in progress.",
        "Follow that run.",
    )
    ON_REQUEST = (
        "on_request",
        "The issue came from a forge, and a run starts only on a request that names it there.",
        "Comment `@darner fix` on a forge's issue. For a review, use `darner findings fix`.",
    )
    NOT_TAKEN_UP = (
        "not_taken_up",
        "No run could start when the issue came in, and none starts later by itself.",
        "Start one with `darner runs start`.",
    )
    NOT_EXCEPTION = (
        "not_exception",
        "Only an exception starts a run by itself, and this is a logged message.",
        "Start one with `darner runs start`.",
    )
    ISSUE_NOT_OPEN = (
        "issue_not_open",
        "The issue is resolved or ignored.",
        "Start a run with `darner runs start` if you want one.",
    )
    OTHER_ENVIRONMENT = (
        "other_environment",
        "The issue's environment is not one that starts runs.",
        "Add it to the project's `environments`, or start one with `darner runs start`.",
    )
    SEEN_ONCE = (
        "seen_once",
        "The error was seen only once.",
        "Wait for a second occurrence, or start a run with `darner runs start`.",
    )
    AWAITING_RECURRENCE = (
        "awaiting_recurrence",
        "A run starts when the error is seen again.",
        "Wait, or start one with `darner runs start`.",
    )
    JUST_ENABLED = (
        "just_enabled",
        "darner was turned on moments ago, and an older error waits two minutes.",
        "Wait, or start a run with `darner runs start`.",
    )
    ALREADY_RUN = (
        "already_run",
        "The issue has had its run, and gets another only if it comes back once resolved.",
        "Read that run, or start a new one with `darner runs start`.",
    )
    LINEAGE_WAITING = (
        "lineage_waiting",
        "The issue's last run ended to wait on a recent fix, and the next starts by itself.",
        "Read that run, or start one now with `darner runs start`.",
    )
    REVERT = (
        "revert",
        "The issue stands for a revert, which no model writes.",
        "Offer its run again with `darner runs publish`, or revert the fix yourself.",
    )
    RAN_RECENTLY = (
        "ran_recently",
        "The issue came back, and its next run waits until an hour after the last one began.",
        "Wait, or start one with `darner runs start`.",
    )
    AWAITING_DEPLOYMENT = (
        "awaiting_deployment",
        "The last run could not read the deployed code, so the next waits for a new deploy.",
        "Deploy a pushed commit, and run `darner deploy report` or set the SDK's release to it.",
    )
    AWAITING_ACCESS = (
        "awaiting_access",
        "The forge turned the last run away, so the next waits until darner's access is mended.",
        "Do what `darner status` says.",
    )
    ISSUE_LIMIT = (
        "issue_run_limit_reached",
        "The issue has started 5 runs in the last 24 hours.",
        "Try again later.",
    )
    PROJECT_LIMIT = (
        "project_run_limit_reached",
        "The project has started 200 runs in the last 24 hours.",
        "Try again later.",
    )
    FINDING_LIMIT = (
        "finding_run_limit_reached",
        "Scanners' findings have started 50 runs in the last 24 hours.",
        "Wait, or start one with `darner runs start`.",
    )
    PUBLIC_LIMIT = (
        "public_run_limit_reached",
        "Errors that anyone could have sent have started 50 runs in the last 24 hours.",
        "Wait, or start one with `darner runs start`.",
    )


@dataclass(frozen=True)
class NoRun:
    """`retry_at` is when the reason lapses. If `postponed`, darner asks again then by itself."""

    code: NoRunCode | BlockerCode | FailureCode
    retry_at: float | None = None
    postponed: bool = False
    # The run in progress, when that is the reason.
    run_id: str | None = None

    @property
    def message(self) -> str:
        if self.code is BlockerCode.REPOSITORY_REQUIRED:
            return "The repository that darner was turned on for is no longer connected."
        return self.code.message

    @property
    def remedy(self) -> str:
        return self.code.remedy
