"""How a change on one side carries over to the other. "There" is Sentry or GlitchTip."""

from collections.abc import Iterable, Mapping

from darner.issues.events.occurrences import DEFAULT_ENVIRONMENT
from darner.records.statuses import IssueStatus
from darner.sources.sentry.answers import SentryIssue, Share


def status_here(
    here: IssueStatus, synced: IssueStatus, there: IssueStatus, *, has_new_events: bool
) -> IssueStatus:
    """`synced` is the status that was last read there."""
    if there is synced:
        return here
    if here is IssueStatus.IGNORED and synced is not IssueStatus.IGNORED:
        return here  # Someone ignored it here, and a regression must not end that.
    if is_regression(synced, there, has_new_events=has_new_events):
        return here  # It reopens only in the environments that the events came from.
    return there


def is_regression(synced: IssueStatus, there: IssueStatus, *, has_new_events: bool) -> bool:
    return has_new_events and synced is IssueStatus.RESOLVED and there is IssueStatus.OPEN


def is_overtaken(resolved_at: float, there: SentryIssue) -> bool:
    """Resolving there now would hide something that the resolution here did not know of."""
    return max(there.last_seen_at, there.reopened_at) > resolved_at


def followed_since(
    saved: Mapping[str, float], environments: Iterable[str], now: float
) -> dict[str, float]:
    """What happened in an environment before it was followed starts no run."""
    return {name: saved.get(name, now) for name in environments}


def by_environment(shares: Iterable[Share]) -> dict[str, list[Share]]:
    """`Production`, `production` and no environment at all are one here."""
    grouped: dict[str, list[Share]] = {}
    for share in shares:
        if share.event_count:
            name = share.environment.strip().lower() or DEFAULT_ENVIRONMENT
            grouped.setdefault(name, []).append(share)
    return grouped
