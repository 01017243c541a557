"""Writes a batch of occurrences, with a few statements however many there are."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, insert, select, update

from darner.issues.events.occurrences import Occurrence
from darner.issues.events.tallies import Tally
from darner.issues.milestones import mark_regressions
from darner.records.statuses import IssueStatus
from darner.store.bulk import write_rows
from darner.store.columns import new_id
from darner.store.tables.events import events, issue_keys
from darner.store.tables.issues import issues

_COLUMNS = [field.name for field in fields(Tally)]
_STORED = select(events.c.id, events.c.issue_id).where(
    events.c.project_id == bindparam("project"), events.c.id.in_(bindparam("ids"))
)
_TALLIES = (
    select(issue_keys.c.key, issues.c.id, issues.c.merged_into, *issues.c[*_COLUMNS])
    .join_from(issue_keys, issues)
    .where(issue_keys.c.key.in_(bindparam("keys")))
    .order_by(issues.c.id)
    .with_for_update(of=issues, key_share=True)
)
_ADD_ISSUE, _ADD_KEY, _ADD_EVENT = insert(issues), insert(issue_keys), insert(events)
_SAVE_TALLY = update(issues).where(issues.c.id == bindparam("issue"))


class Heading(NamedTuple):
    """Scrubbed, and storable."""

    title: str
    culprit: str | None


class Counted(NamedTuple):
    """`repeated` says that an event with this id was counted before."""

    issue_id: str
    repeated: bool


def count(
    connection: Connection,
    batch: Sequence[Occurrence],
    heading_of: Callable[[int], Heading],
    now: float,
) -> list[Counted]:
    """`heading_of` is asked for the occurrence at an index when that founds an issue.

    On PostgreSQL, raises IntegrityError if another writer adds the same event or issue.
    """
    issue_ids, tallies = _locked_tallies(connection, {one.key for one in batch})
    before = {issue_id: _values(tally) for issue_id, tally in tallies.items()}
    stored = _stored(connection, batch)
    founders: dict[str, int] = {}
    rows, counted = [], []
    for index, one in enumerate(batch):
        if earlier := stored.get((one.sender.project_id, one.id)):
            counted.append(Counted(earlier, repeated=True))
            continue
        if not (issue_id := issue_ids.get(one.key)):
            issue_id = issue_ids[one.key] = new_id()
            founders[issue_id] = index
            tallies[issue_id] = Tally(one.arrival.is_exception, one.time, one.time)
        tallies[issue_id].count(one, now)
        stored[one.sender.project_id, one.id] = issue_id
        rows.append(_event_row(one, issue_id, now))
        counted.append(Counted(issue_id, repeated=False))

    new_issues = [
        _issue_row(batch[index], issue_id, heading_of(index)) | _values(tallies[issue_id])
        for issue_id, index in founders.items()
    ]
    new_keys = [_key_row(batch[index], issue_id, now) for issue_id, index in founders.items()]
    for statement, values in (
        (_ADD_ISSUE, new_issues),
        (_ADD_KEY, new_keys),
        (_SAVE_TALLY, _changes(before, tallies)),
        (_ADD_EVENT, rows),
    ):
        write_rows(connection, statement, values)
    resolved = (one for one, old in before.items() if old["status"] == IssueStatus.RESOLVED)
    back = (one for one in resolved if tallies[one].status == IssueStatus.OPEN)
    mark_regressions(connection, back, now)
    return counted


def _locked_tallies(
    connection: Connection, keys: Collection[str]
) -> tuple[dict[str, str], dict[str, Tally]]:
    """The issue of each known key, and the tally of each of those issues."""
    rows = connection.execute(_TALLIES, {"keys": list(keys)}).all()
    if any(row[2] for row in rows):
        # A merge ended while this waited for its lock, and the keys lead elsewhere now.
        rows = connection.execute(_TALLIES, {"keys": list(keys)}).all()
    return {row[0]: row[1] for row in rows}, {row[1]: Tally(*row[3:]) for row in rows}


def _stored(connection: Connection, batch: Sequence[Occurrence]) -> dict[tuple[str, str], str]:
    ids = defaultdict(list)
    for one in batch:
        ids[one.sender.project_id].append(one.id)
    return {
        (project, event_id): issue_id
        for project, own in ids.items()
        for event_id, issue_id in connection.execute(_STORED, {"project": project, "ids": own})
    }


def _values(tally: Tally) -> dict[str, Any]:
    return vars(tally).copy()


def _changes(before: dict[str, dict[str, Any]], tallies: dict[str, Tally]) -> list[dict[str, Any]]:
    """Only columns that changed for some issue, since SQLite rewrites each named one's index."""
    after = {issue_id: _values(tallies[issue_id]) for issue_id in before}
    names = [
        name
        for name in _COLUMNS
        if any(old[name] != after[key][name] for key, old in before.items())
    ]
    return [
        {"issue": issue_id, **{name: values[name] for name in names}}
        for issue_id, values in after.items()
        if values != before[issue_id]
    ]


def _event_row(one: Occurrence, issue_id: str, now: float) -> dict[str, Any]:
    return {
        "project_id": one.sender.project_id,
        "id": one.id,
        "issue_id": issue_id,
        "time": one.time,
        "received_at": now,
        "release": one.release,
        "environment": one.environment,
    }


def _issue_row(one: Occurrence, issue_id: str, heading: Heading) -> dict[str, Any]:
    return {
        "id": issue_id,
        "project_id": one.sender.project_id,
        "resource_id": one.sender.resource_id,
        "environment": one.environment,
        "source": one.arrival.source,
        "channel": one.sender.channel,
        "title": heading.title,
        "culprit": heading.culprit,
    }


def _key_row(one: Occurrence, issue_id: str, now: float) -> dict[str, Any]:
    return {
        "key": one.key,
        "issue_id": issue_id,
        "sender": one.sender.name,
        "exception": one.arrival.is_exception,
        "created_at": now,
    }
