"""Why the service turns a request down. The API and the CLI each translate these kinds."""

from typing import Self

from darner.records.codes import Code
from darner.records.problem import Outage, Problem


class RefusalCode(Code):
    PERSON_REQUIRED = (
        "person_required",
        "Only a person who is signed in may do this.",
        "Run `darner login`, or use a personal token that expires.",
    )
    RUN_FINISHED = (
        "run_finished",
        "The run has already finished.",
        "If it opened a pull request that you do not want, close that.",
    )
    RUN_NOT_AWAITING_APPROVAL = (
        "run_not_awaiting_approval",
        "The run has no fix that waits for approval.",
        "`darner approvals` lists those that do.",
    )
    DIFF_INCOMPLETE = (
        "diff_incomplete",
        "The run's diff is cut short or withholds a file, so nobody can approve it.",
        "Reject it, and make the change yourself from the diagnosis.",
    )
    RUN_NOT_HELD = (
        "run_not_held",
        "The run has no held fix whose whole diff and every job can be read.",
        "`darner approvals` lists those that can be opened.",
    )
    RUN_CHANGED = (
        "run_changed",
        "The diff or the jobs are not the ones that you named.",
        "Read the run again.",
    )
    RUN_ATTEMPTS_EXHAUSTED = (
        "run_attempts_exhausted",
        "The run has used all its attempts.",
        "Give it new ones with `darner runs publish`, or apply its diff yourself.",
    )
    REPOSITORY_UNREADABLE = (
        "repository_unreadable",
        "darner can no longer read the repository's workflows.",
        "Connect it again with `darner git connect`.",
    )
    NOTHING_TO_PUBLISH = (
        "nothing_to_publish",
        "The run has no fix, or its fix was published, or a later revision replaced it.",
        "Start a new run with `darner runs start`.",
    )
    NO_OPEN_PULL_REQUEST = (
        "no_open_pull_request",
        "The run has no open pull request.",
        "`darner list --status pr_open` lists the runs that have one.",
    )
    FEATURE_UNAVAILABLE = (
        "feature_unavailable",
        "This version of darner can't do that.",
        "`darner status` shows what it can.",
    )
    ISSUE_NOT_FOUND = (
        "issue_not_found",
        "The project has no issue with that ID.",
        "Copy one from `darner issues list`.",
    )


class Refusal(Problem):
    """The request is at fault. `retry_after` is in seconds."""

    def __init__(
        self, cause: str, remedy: str, code: Code | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(cause, remedy)
        self.code = code
        self.retry_after = retry_after

    @classmethod
    def of(cls, code: Code, retry_after: float | None = None) -> Self:
        return cls(code.message, code.remedy, code, retry_after)


class Unauthenticated(Refusal):
    pass


class Forbidden(Refusal):
    pass


class NotFound(Refusal):
    """Also for what exists and is not the caller's to see."""


class Conflict(Refusal):
    pass


class TooLarge(Refusal):
    pass


class Limited(Refusal):
    pass


class Unavailable(Refusal):
    """Nothing was saved, and the same request may work later."""

    @classmethod
    def during(cls, outage: Outage) -> Self:
        return cls(outage.cause, outage.remedy, retry_after=outage.retry_after or 30)
