"""All that the merge verdict reads. Times are in seconds since 1970."""

from dataclasses import dataclass, field
from enum import StrEnum

from darner.records.base_branch import BaseBranch
from darner.records.checks import Checks
from darner.records.holds import Hold
from darner.records.proof import ProofStatus, SuspicionCode
from darner.records.pulls import Standing
from darner.records.review import ReviewVerdict
from darner.records.source import Origin
from darner.records.statuses import Autonomy, Channel, IssueSource, MergeStatus
from darner.records.stops import MergeStop, WaitCode


@dataclass(frozen=True)
class Provenance:
    """Where a fix's issue came from, and how darner knew which code threw it."""

    source: IssueSource
    channel: Channel
    origin: Origin
    # Through a browser key, or from a Sentry project that is not marked as server-side.
    public: bool


@dataclass(frozen=True)
class Proved:
    """The proof of the fix on one commit of the base branch."""

    base: str
    status: ProofStatus
    suspicions: tuple[SuspicionCode, ...] = ()


class Progress(StrEnum):
    """Of a request to the forge. It is `ASKED` before it is sent, since the answer can be lost."""

    NONE = "none"
    ASKED = "asked"
    DONE = "done"


@dataclass(frozen=True)
class Clocks:
    """The seconds that count towards each limit, as of `read_at`."""

    read_at: float = 0
    checks: float = 0
    paused: float = 0
    checks_run: bool = False
    pause_runs: bool = False


@dataclass(frozen=True, kw_only=True)
class MergeRecord:
    """What darner remembers of one fix's way to merging. It can be stored as JSON."""

    repository_id: str
    number: int
    branch: str
    base_branch: str
    opened_at: float
    # Whether darner was allowed to merge when the pull request opened.
    opened_to_merge: bool
    provenance: Provenance
    paths: tuple[str, ...]
    # Every commit that darner pushed, oldest first.
    commits: tuple[str, ...]
    # The one whose files were proved and reviewed. No other is ever merged.
    judged: str
    proved: Proved
    review: ReviewVerdict
    # Those from the opening, the lineage and the gate. Once it is held, every reason.
    holds: tuple[Hold, ...] = ()
    revised: bool = False
    # Its one revision for failed CI is still to come, or under way.
    may_revise: bool = False

    status: MergeStatus = MergeStatus.WAITING_FOR_CHECKS
    waits_for: WaitCode | None = None
    # Set while it still waits, this is what darner met as it acted. The next verdict stops for it.
    stop: MergeStop | None = None
    merged_by_darner: bool | None = None
    # When to decide again. None once nothing is left to do, not even a comment.
    due_at: float | None = 0

    ci: Progress = Progress.NONE
    ci_started_at: float | None = None
    # The forge has shown the commit that started CI as the head.
    ci_commit_seen: bool = False
    queued: Progress = Progress.NONE
    clocks: Clocks = field(default_factory=Clocks)
    unread_since: float | None = None
    # What the fix stops for unless the forge catches up.
    doubt: MergeStop | None = None
    doubt_since: float = 0
    proofs_repeated: int = 0
    refusals: int = 0
    ended_at: float | None = None


@dataclass(frozen=True)
class Window:
    """Hours by the clock, from `start` up to `end`. An earlier `end` is on the next day."""

    # Those on which it opens. Monday is 0.
    days: tuple[int, ...]
    start: int
    end: int


@dataclass(frozen=True)
class Schedule:
    """With no windows, any time will do."""

    windows: tuple[Window, ...] = ()
    time_zone: str = "UTC"
    # Infinity for a freeze with no end.
    frozen_until: float = 0


@dataclass(frozen=True, kw_only=True)
class MergeSettings:
    """The project as it is now."""

    enabled: bool
    autonomy: Autonomy
    # When merging was last turned on. A fix from before then stays stopped.
    allowed_since: float = 0
    paused: bool = False
    schedule: Schedule = field(default_factory=Schedule)
    human_review_paths: tuple[str, ...] = ()
    trusted_ci: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    """What the forge says now. The checks are the judged commit's, less darner's own passes."""

    standing: Standing
    base: BaseBranch
    checks: Checks


@dataclass(frozen=True)
class Unread:
    """Only `READS_FAILED` may pass by itself."""

    reason: MergeStop = MergeStop.READS_FAILED
    retry_after: float = 0


@dataclass(frozen=True)
class MergeSnapshot:
    fix: MergeRecord
    settings: MergeSettings
    forge: Reading | Unread
    now: float
