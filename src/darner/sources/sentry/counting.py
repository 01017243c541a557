"""Brings an issue's new events here: each followed environment's count, and its latest event."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select, update

from darner.errors.titles import culprit_text
from darner.issues.events.samples import keep_sample
from darner.issues.lookup import find_issue
from darner.issues.milestones import Mark, mark_issue
from darner.records.statuses import Channel, IssueSource, IssueStatus
from darner.records.times import HOUR, MINUTE
from darner.runs.eligibility import OCCURRENCES_NEEDED
from darner.sources.sentry.answers import SentryIssue, Share
from darner.sources.sentry.checking import check
from darner.sources.sentry.rules import by_environment
from darner.sources.sentry.sampling import Sampled, sample
from darner.sources.sentry.visit import AnyRow, Visit, links_of
from darner.store.columns import new_id
from darner.store.tables.issues import issues
from darner.store.tables.sentry import sentry_issues, sentry_links

# At a poll every 20 s, this stays under Sentry's limit of 75 calls a minute for issues' tags.
MAX_ISSUES = 20
REST_SECONDS = 5 * MINUTE


@dataclass(frozen=True)
class Reading:
    """One environment of an issue there. `is_live` says that it was seen since it was followed."""

    environment: str
    event_count: int
    first_seen_at: float
    last_seen_at: float
    is_live: bool
    sampled: Sampled | None


def count_stale(visit: Visit, followed_since: Mapping[str, float]) -> None:
    now, known = visit.instance.now(), sentry_issues.c
    stale = (
        select(known.sentry_id)
        .where(visit.known(), known.stale_since.is_not(None))
        .where(known.rest_until <= now, known.retry_at <= now)
        # What is happening now goes ahead of what is being imported.
        .order_by(known.last_seen_at <= visit.connected.connected_at, known.stale_since)
        .order_by(known.last_seen_at.desc())
    )
    ids = [row.sentry_id for row in visit.rows(stale.limit(MAX_ISSUES + 1))]
    found = check(visit, ids) if ids else {}
    for sentry_id in visit.in_time(ids, MAX_ISSUES):
        if issue := found.get(sentry_id):
            with visit.alone(sentry_id):
                _count(visit, issue, followed_since)
        else:
            with visit.write() as connection:
                visit.save(connection, sentry_id, rest_until=now + REST_SECONDS)


def _count(visit: Visit, issue: SentryIssue, followed_since: Mapping[str, float]) -> None:
    own = links_of(visit.connected.id, sentry_links, issues.c.status).where(visit.known(issue.id))
    links, now = {row.environment: row for row in visit.rows(own)}, visit.instance.now()
    readings, is_waiting = [], False
    for name, shares in by_environment(visit.there.shares(issue)).items():
        link = links.get(name)
        if name not in followed_since or (link and not _has_changed(link, shares)):
            continue
        is_wanted = issue.status is IssueStatus.OPEN and not (
            link and link.status == IssueStatus.IGNORED
        )
        sampled = sample(visit, issue, shares) if is_wanted else None
        if is_wanted and not sampled and issue.last_seen_at > now - HOUR:
            is_waiting = True  # A new event can be counted there before it can be read.
        elif sampled or link:
            readings.append(_reading(name, issue, shares, sampled, followed_since[name], now))

    with visit.write() as connection:
        row = connection.execute(select(sentry_issues).where(visit.known(issue.id))).one()
        for reading in readings:
            _record(visit, connection, row, reading)
        done = {} if is_waiting else {"stale_since": None, "regressed": False}
        rest = REST_SECONDS if is_waiting else _rest(readings)
        visit.save(connection, issue.id, rest_until=now + rest, **done)


def _has_changed(link: AnyRow, shares: list[Share]) -> bool:
    later = any((share.last_seen_at or 0) > link.last_seen_at for share in shares)
    return bool(later or sum(share.event_count for share in shares) != link.event_count)


def _reading(
    name: str,
    issue: SentryIssue,
    shares: list[Share],
    sampled: Sampled | None,
    since: float,
    now: float,
) -> Reading:
    listed = max(share.last_seen_at or issue.last_seen_at for share in shares)
    last = sampled.time if sampled else min(listed, now)
    first = min(share.first_seen_at or issue.first_seen_at or last for share in shares)
    count = sum(share.event_count for share in shares)
    return Reading(name, count, min(first, last), last, last > since, sampled)


def _rest(readings: list[Reading]) -> float:
    """The event that can start a run is fetched at once, and later ones now and then."""
    if any(one.is_live and one.event_count >= OCCURRENCES_NEEDED for one in readings):
        return REST_SECONDS
    return 0 if readings else MINUTE


def _record(visit: Visit, connection: Connection, row: AnyRow, reading: Reading) -> None:
    key = {**visit.link_key(row.sentry_id), "environment": reading.environment}
    link = connection.execute(select(sentry_links).filter_by(**key)).first()
    figures = {"event_count": reading.event_count, "last_seen_at": reading.last_seen_at}
    if link:
        issue_id = link.issue_id
        connection.execute(update(sentry_links).filter_by(**key).values(figures))
    elif reading.sampled:
        issue_id = _add_issue(visit, connection, row.sentry_id, reading, reading.sampled)
        connection.execute(insert(sentry_links).values(**key, **figures, issue_id=issue_id))
    else:
        return
    here = find_issue(connection, issue_id, lock=True)
    changes = _changes(here, link, reading, row.regressed, visit.instance.now())
    if reading.sampled:
        keep_sample(connection, here.id, reading.sampled.event)
    connection.execute(update(issues).filter_by(id=here.id).values(changes))
    if "regressed_at" in changes:
        mark_issue(connection, here.id, Mark.REGRESSED, visit.instance.now())


def _changes(
    here: AnyRow, link: AnyRow | None, reading: Reading, regressed: bool, now: float
) -> dict[str, Any]:
    added = reading.event_count - (link.event_count if link else 0)
    changes = {
        "event_count": max(here.event_count + added, 1),
        "last_seen_at": max(here.last_seen_at, reading.last_seen_at),
    }
    occurred = not link or added > 0 or reading.last_seen_at > link.last_seen_at
    if not (reading.sampled and occurred):
        return changes
    if reading.last_seen_at >= here.last_seen_at:
        changes["last_release"] = reading.sampled.event.release
    is_back = here.status == IssueStatus.RESOLVED and (
        regressed or reading.last_seen_at > here.resolved_at
    )
    if is_back:
        changes.update(status=IssueStatus.OPEN, resolved_at=None, regressed_at=reading.last_seen_at)
    if reading.is_live and here.exception and (is_back or here.status == IssueStatus.OPEN):
        changes["consider_at"] = here.consider_at or now
    return changes


def _add_issue(
    visit: Visit, connection: Connection, sentry_id: str, reading: Reading, sampled: Sampled
) -> str:
    """Only along with a sample, so that no run can start without one."""
    issue_id = new_id()
    new = insert(issues).values(
        id=issue_id,
        project_id=visit.connected.project_id,
        resource_id=visit.connected.resource_id,
        environment=reading.environment,
        source=IssueSource.RUNTIME,
        channel=Channel.SENTRY,
        exception=sampled.event.is_exception,
        public=not visit.connected.server_side,
        title=sampled.title,
        culprit=culprit_text(sampled.event),
        status=IssueStatus.OPEN,
        event_count=0,
        first_seen_at=reading.first_seen_at,
        last_seen_at=reading.last_seen_at,
        url=visit.there.page_of(sentry_id),
    )
    connection.execute(new)
    return issue_id
