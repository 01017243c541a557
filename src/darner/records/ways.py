"""What the way that an issue came in means for its runs."""

from dataclasses import dataclass, replace
from enum import StrEnum

from darner.records.statuses import Channel, IssueSource, RunTrigger
from darner.records.task import Kind


class Mode(StrEnum):
    LIVE = "live"
    CODE_QUALITY = "code_quality"


class Start(StrEnum):
    """When a run starts with no person at darner's controls."""

    SEEN_TWICE = "seen_twice"
    SEEN_ONCE = "seen_once"
    # Once, for whoever reported it.
    REPORTED = "reported"
    # For each request that is made where the issue came from, and in no other way.
    REQUESTED = "requested"
    NEVER = "never"


@dataclass(frozen=True, kw_only=True)
class Way:
    source: IssueSource
    task: Kind
    start: Start
    # Of the run that `start` calls for.
    trigger: RunTrigger = RunTrigger.EVENT
    mode: Mode = Mode.LIVE
    # Nothing is failing yet, so its runs and pull requests never take a live one's place.
    in_background: bool = False
    always_draft: bool = False
    needs_passed_review: bool = False
    # Otherwise the issue resolves once the fix is live.
    resolves_at_merge: bool = False
    # Closing the pull request unmerged says that the issue is not wanted.
    ignores_at_close: bool = False
    # Its fix merges into the production branch, and is then followed until it is live.
    is_watched: bool = True

    @property
    def is_automatic(self) -> bool:
        return self.start in (Start.SEEN_TWICE, Start.SEEN_ONCE)

    @property
    def may_merge(self) -> bool:
        return self.task in ("error", "build")


_ERROR = Way(source=IssueSource.RUNTIME, task="error", start=Start.SEEN_TWICE)
_BUILD = Way(source=IssueSource.BUILD, task="build", start=Start.SEEN_ONCE)
_REQUEST = Way(
    source=IssueSource.REPORT,
    task="text",
    start=Start.REQUESTED,
    trigger=RunTrigger.PERSON,
    resolves_at_merge=True,
)
_FINDING = Way(
    source=IssueSource.REPORT,
    task="finding",
    start=Start.SEEN_ONCE,
    in_background=True,
    always_draft=True,
    resolves_at_merge=True,
    ignores_at_close=True,
)

WAYS = {
    Channel.SDK: _ERROR,
    Channel.OTLP: _ERROR,
    Channel.LOG: _ERROR,
    Channel.SENTRY: _ERROR,
    Channel.DEPLOY: _BUILD,
    Channel.CI: _BUILD,
    Channel.FORGE: replace(_REQUEST, always_draft=True),
    Channel.SLACK: replace(
        _REQUEST, task="report", start=Start.REPORTED, trigger=RunTrigger.MENTION
    ),
    Channel.REVIEW: replace(_REQUEST, task="finding", ignores_at_close=True, is_watched=False),
    Channel.SCAN: replace(
        _FINDING, source=IssueSource.CODE_QUALITY, mode=Mode.CODE_QUALITY, needs_passed_review=True
    ),
    Channel.AIKIDO: _FINDING,
    Channel.SARIF: _FINDING,
    Channel.REVERT: replace(_REQUEST, start=Start.NEVER, trigger=RunTrigger.REVERT),
}
BACKGROUND = tuple(channel for channel, way in WAYS.items() if way.in_background)
CODE_QUALITY = tuple(channel for channel, way in WAYS.items() if way.mode is Mode.CODE_QUALITY)


def way_of(channel: str) -> Way:
    return WAYS[Channel(channel)]
