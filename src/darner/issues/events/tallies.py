"""What one more event does to an issue."""

from dataclasses import dataclass

from darner.issues.events.occurrences import Occurrence
from darner.records.statuses import Channel, IssueStatus


@dataclass
class Tally:
    """The columns of an issue that its events change or depend on."""

    exception: bool
    first_seen_at: float
    last_seen_at: float
    event_count: int = 0
    last_release: str | None = None
    public: bool = False
    logged: bool = False
    status: str = IssueStatus.OPEN
    resolved_at: float | None = None
    regressed_at: float | None = None
    consider_at: float | None = None

    def count(self, one: Occurrence, now: float) -> None:
        self.event_count += 1
        self.first_seen_at = min(self.first_seen_at, one.time)
        if one.time >= self.last_seen_at:
            self.last_seen_at, self.last_release = one.time, one.release
        self.public |= one.sender.public
        self.logged |= one.sender.channel is Channel.LOG
        if self.status == IssueStatus.RESOLVED and one.time > (self.resolved_at or 0):
            self.status, self.resolved_at, self.regressed_at = IssueStatus.OPEN, None, one.time
        if self.exception and self.consider_at is None:
            self.consider_at = now
