"""What publishing returns. All of it can be stored as JSON."""

from dataclasses import dataclass

from darner.records.codes import Code
from darner.records.holds import Hold, Violation
from darner.records.skips import SkipCode


@dataclass(frozen=True)
class ReadAt:
    """`source` is a branch's name, or says which of the fix's commits was read."""

    source: str
    commit_sha: str


@dataclass(frozen=True)
class UngatedJob:
    """A workflow that could not be read has only `source` and `path`."""

    source: str
    path: str
    job: str | None = None
    trigger: str | None = None
    sha256: str | None = None


@dataclass(frozen=True)
class HeldWorkflows:
    """`jobs_sha256` changes with any job, any commit that was read, and the production branch."""

    read_at: tuple[ReadAt, ...]
    jobs: tuple[UngatedJob, ...]
    jobs_sha256: str


@dataclass(frozen=True)
class Skipped:
    """Nothing was opened or changed. `detail` speaks of this case, and `remedy` says what to do."""

    code: SkipCode
    detail: str
    remedy: str
    # None when the jobs could not all be listed, so that nobody can open the fix past them.
    held_workflows: HeldWorkflows | None = None
    violations: tuple[Violation, ...] = ()

    @classmethod
    def of(cls, code: SkipCode, detail: str = "") -> "Skipped":
        return cls(code, detail, code.remedy)


class DraftReason(Code):
    UNPROVEN = ("unproven", "The fix is not proven.", "Try it yourself, then mark it ready.")
    REVIEW_UNRESOLVED = (
        "review_unresolved",
        "The fix did not pass darner's review.",
        "Decide whether to finish it.",
    )
    OPEN_PR = ("open_pr", "A person reads this fix first.", "Review it and mark it ready.")
    CONVERTED_TO_DRAFT = (
        "converted_to_draft",
        "Someone made it a draft after it opened.",
        "Mark it ready when it is.",
    )


@dataclass(frozen=True)
class Opened:
    """darner's pull request. Store the latest one: later steps take it, and return the next."""

    number: int
    url: str
    branch: str
    base_branch: str
    # Every commit that darner pushed to the branch, oldest first. No other counts as its own.
    commits: tuple[str, ...]
    draft: bool
    draft_reason: DraftReason | None
    # All that publishing knows to keep the fix from merging by itself.
    holds: tuple[Hold, ...] = ()
    # The jobs that it opened past.
    ungated_workflows: tuple[UngatedJob, ...] = ()
    # What the forge refused without harm to the fix, such as a label.
    notes: tuple[str, ...] = ()


class CiOutcome(Code):
    CLEAN_COPY = ("clean_copy", "CI was started with a copy of the fix that does not skip it.")
    COMMIT_ON_TOP = ("commit_on_top", "CI was started with an empty commit on top of the fix.")
    ALREADY_STARTED = ("already_started", "CI was started on this version of the fix before.")
    HELD = ("held", "CI was not started.")
    NOT_ALLOWED = ("not_allowed", "Only someone with write access can start CI.")


@dataclass(frozen=True)
class CiStart:
    """`holds` are those that kept CI from starting."""

    outcome: CiOutcome
    pull: Opened
    holds: tuple[Hold, ...] = ()
