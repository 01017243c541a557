"""Whether a run starts: one decision for events, people, the backlog and whoever asks why."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from darner.projects.binding import BlockerCode
from darner.projects.settings import Settings
from darner.records.failures import FailureCode
from darner.records.lineage import SETTLING
from darner.records.skips import SkipCode
from darner.records.source import SourceCode
from darner.records.statuses import IN_PROGRESS, Channel, IssueStatus, RunTrigger
from darner.records.times import HOUR, MINUTE
from darner.records.ways import Mode, Start, Way, way_of
from darner.runs.limits import limit_reached
from darner.runs.reasons import NoRun, NoRunCode

AUTOMATIC = (RunTrigger.EVENT, RunTrigger.BACKLOG, RunTrigger.FOLLOW_UP)
OCCURRENCES_NEEDED = 2
# Cancelled for one of these before it began, a run leaves the issue as if it had had none.
WITHDRAWN = (
    FailureCode.DARNER_DISABLED,
    FailureCode.CODE_QUALITY_DISABLED,
    FailureCode.ISSUE_CLOSED,
)
# What the forge can end a run with before the model is asked, and a person can mend.
_OBSTACLES = (
    SkipCode.ACCESS_LOST,
    SkipCode.PERMISSION_MISSING,
    SkipCode.PUBLISH_FAILED,
    SkipCode.REPOSITORY_CHANGED,
    SkipCode.BASE_MOVED,
)

_AWAITING_RECURRENCE = NoRun(NoRunCode.AWAITING_RECURRENCE)


@dataclass(frozen=True, kw_only=True)
class PastRun:
    id: str
    status: str
    created_at: float
    started_at: float | None = None
    finished_at: float | None = None
    failure_code: str | None = None
    pull_request_skipped: str | None = None
    source_reason: str | None = None
    # The diagnosis's.
    title: str | None = None

    @property
    def turned_away(self) -> bool:
        return self.title is None and self.pull_request_skipped in _OBSTACLES

    @property
    def withdrawn(self) -> bool:
        return self.started_at is None and self.failure_code in WITHDRAWN

    @property
    def waits(self) -> bool:
        return self.pull_request_skipped in (SkipCode.LINEAGE_WAITING, SkipCode.LINEAGE_COVERED)

    @property
    def lacked_source(self) -> bool:
        return self.pull_request_skipped == SkipCode.SOURCE_UNAVAILABLE

    @property
    def unattributed(self) -> bool:
        return self.lacked_source and self.source_reason == SourceCode.DEPLOYMENT_UNATTRIBUTED


@dataclass(frozen=True, kw_only=True)
class IssueSnapshot:
    """`runs` is oldest first. `readable_at` is when code that darner can read last went live."""

    id: str
    project_id: str
    resource_id: str
    environment: str
    channel: str = Channel.SDK
    exception: bool
    public: bool
    status: str
    event_count: int
    first_seen_at: float
    last_seen_at: float
    regressed_at: float | None = None
    merged_into: str | None = None
    consider_at: float | None = None
    runs: Sequence[PastRun] = ()
    readable_at: float | None = None
    # A fix would show a security finding on a repository that is not private.
    discloses: bool = False

    @property
    def way(self) -> Way:
        return way_of(self.channel)


@dataclass(frozen=True, kw_only=True)
class ProjectSnapshot:
    """`starts` are the last day's. Public errors and scanners' findings caused some of them."""

    settings: Settings
    enabled_at: float = 0
    blocker: BlockerCode | None = None
    lacks_access: bool = False
    starts: Sequence[float] = ()
    public_starts: Sequence[float] = ()
    finding_starts: Sequence[float] = ()


def decide(
    project: ProjectSnapshot, issue: IssueSnapshot, trigger: RunTrigger, now: float
) -> NoRun | None:
    """None starts a run."""
    automatic = trigger in AUTOMATIC
    return (
        _ruled_out(project, issue)
        or (_unwanted(project, issue) if automatic else None)
        or _in_progress(issue, now)
        or (_not_due(project, issue, trigger, now) if automatic else None)
        or (_reported_before(issue) if trigger is RunTrigger.MENTION else None)
        or _limited(project, issue, now, automatic=automatic)
        or (_no_news(issue) if trigger is RunTrigger.EVENT else None)
    )


def _limited(
    project: ProjectSnapshot, issue: IssueSnapshot, now: float, *, automatic: bool
) -> NoRun | None:
    """An error asks again as it recurs. What is seen only once is put off until there is room."""
    public = project.public_starts if automatic and issue.public else ()
    findings = project.finding_starts if automatic and issue.way.in_background else ()
    own = [run.created_at for run in issue.runs]
    limit = limit_reached(own, project.starts, public, now, findings)
    waits = automatic and issue.way.start is Start.SEEN_ONCE and issue.consider_at is not None
    return limit and replace(limit, postponed=waits)


def _reported_before(issue: IssueSnapshot) -> NoRun | None:
    return NoRun(NoRunCode.ALREADY_RUN, run_id=issue.runs[-1].id) if issue.runs else None


def _no_news(issue: IssueSnapshot) -> NoRun | None:
    if issue.consider_at:
        return None
    return NoRun(NoRunCode.NOT_TAKEN_UP) if issue.way.in_background else _AWAITING_RECURRENCE


def _ruled_out(project: ProjectSnapshot, issue: IssueSnapshot) -> NoRun | None:
    """Even for a person."""
    if issue.merged_into:
        return NoRun(NoRunCode.ISSUE_MERGED)
    if not project.settings.enabled:
        return NoRun(FailureCode.DARNER_DISABLED)
    if issue.way.mode is Mode.CODE_QUALITY and not project.settings.code_quality.enabled:
        return NoRun(FailureCode.CODE_QUALITY_DISABLED)
    return NoRun(project.blocker) if project.blocker else None


def _unwanted(project: ProjectSnapshot, issue: IssueSnapshot) -> NoRun | None:
    way = issue.way
    if way.start is Start.REPORTED:
        return _reported_before(issue) or NoRun(NoRunCode.NOT_TAKEN_UP)
    if not way.is_automatic:
        return NoRun(NoRunCode.ON_REQUEST)
    if issue.status != IssueStatus.OPEN:
        return NoRun(NoRunCode.ISSUE_NOT_OPEN)
    if issue.discloses:
        return NoRun(FailureCode.SECURITY_FINDING)
    if way.in_background:
        return None
    if way.task == "error" and not issue.exception:
        return NoRun(NoRunCode.NOT_EXCEPTION)
    if issue.environment not in project.settings.environments:
        return NoRun(NoRunCode.OTHER_ENVIRONMENT)
    is_early = way.start is Start.SEEN_TWICE and issue.event_count < OCCURRENCES_NEEDED
    return NoRun(NoRunCode.SEEN_ONCE) if is_early else None


def _in_progress(issue: IssueSnapshot, now: float) -> NoRun | None:
    """A reopening while a run is in progress is not forgotten."""
    if not (run := next((run for run in issue.runs if run.status in IN_PROGRESS), None)):
        return None
    reopened = (issue.regressed_at or 0) > run.created_at
    return NoRun(NoRunCode.RUN_IN_PROGRESS, now + MINUTE if reopened else None, reopened, run.id)


def _not_due(
    project: ProjectSnapshot, issue: IssueSnapshot, trigger: RunTrigger, now: float
) -> NoRun | None:
    runs = [run for run in issue.runs if not run.withdrawn]
    if trigger is RunTrigger.BACKLOG:
        return NoRun(NoRunCode.ALREADY_RUN) if runs else None
    if trigger is RunTrigger.FOLLOW_UP:
        return None if not runs or runs[-1].waits else _follow_up_not_due(runs[-1], now)
    if not runs:
        return _first_run_not_due(project.enabled_at, issue, now)
    if since_reopening := [run for run in runs if run.created_at >= (issue.regressed_at or 0)]:
        if counted := [run for run in since_reopening if not run.turned_away]:
            no_run = _another_run_not_due(issue, counted)
            if no_run or not runs[-1].turned_away:
                return no_run
        if project.lacks_access:
            return NoRun(NoRunCode.AWAITING_ACCESS)
    return _postponed(NoRunCode.RAN_RECENTLY, _rested_at(runs[-1]), issue, now)


def _rested_at(last: PastRun) -> float:
    return (last.started_at or last.created_at) + HOUR


def _follow_up_not_due(last: PastRun, now: float) -> NoRun | None:
    return NoRun(NoRunCode.RAN_RECENTLY, _rested_at(last)) if now < _rested_at(last) else None


def _first_run_not_due(enabled_at: float, issue: IssueSnapshot, now: float) -> NoRun | None:
    if max(issue.last_seen_at, issue.consider_at or 0) < enabled_at:
        return _no_news(issue) or _AWAITING_RECURRENCE
    is_new = issue.first_seen_at >= enabled_at or issue.event_count == OCCURRENCES_NEEDED
    if is_new or issue.way.start is Start.SEEN_ONCE:
        return None
    return _postponed(NoRunCode.JUST_ENABLED, enabled_at + SETTLING, issue, now)


def _another_run_not_due(issue: IssueSnapshot, runs: Sequence[PastRun]) -> NoRun | None:
    """Only runs that had no code to read earn another: one for each deploy that can be read."""
    if runs[-1].waits:
        return NoRun(NoRunCode.LINEAGE_WAITING)
    if issue.way.start is Start.SEEN_ONCE or not all(r.lacked_source or r.waits for r in runs):
        return NoRun(NoRunCode.ALREADY_RUN)
    last = runs[-1]
    if last.unattributed and not (len(runs) > 1 and runs[-2].unattributed):
        recurred = issue.last_seen_at > (last.finished_at or last.created_at)
    elif issue.readable_at is not None and issue.readable_at + SETTLING > last.created_at:
        recurred = issue.last_seen_at >= issue.readable_at + SETTLING
    else:
        return NoRun(NoRunCode.AWAITING_DEPLOYMENT)
    return None if recurred else _AWAITING_RECURRENCE


def _postponed(code: NoRunCode, until: float, issue: IssueSnapshot, now: float) -> NoRun | None:
    """With no event waiting to be considered, there is nothing to put off."""
    return NoRun(code, until, postponed=True) if issue.consider_at and now < until else None
