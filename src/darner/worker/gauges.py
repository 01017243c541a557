"""How the whole instance stands, read from indexes and small tables, and never from events."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, func, select, true

from darner.projects.controls import controls_of
from darner.projects.runners import count_online
from darner.projects.workers import count_workers
from darner.records.statuses import RunStatus
from darner.runs.spending import spent_today
from darner.store.tables.failing_jobs import failing_jobs
from darner.store.tables.forges import forge_polls
from darner.store.tables.issues import issues
from darner.store.tables.notifications import destinations
from darner.store.tables.projects import projects
from darner.store.tables.pull_requests import pull_requests
from darner.store.tables.runners import runners
from darner.store.tables.runs import runs
from darner.store.tables.sentry import sentry_connections

# A due run that only waits for its turn.
_TURN = "turn"
_OUTSIDE: dict[str, tuple[Table, ColumnElement[bool]]] = {
    "forge": (forge_polls, true()),
    "pull_request": (pull_requests, pull_requests.c.next_check_at.is_not(None)),
    "notification": (destinations, true()),
    "sentry": (sentry_connections, sentry_connections.c.sealed_token.is_not(None)),
}


class Gauge(NamedTuple):
    """`values` is by tuples of the labels' values."""

    name: str
    help: str
    values: Mapping[Any, float]
    labels: tuple[str, ...] = ()


def read_gauges(connection: Connection, now: float) -> list[Gauge]:
    names = {row.id: row.name for row in connection.execute(select(*projects.c["id", "name"]))}
    return [
        *_projects(connection, names),
        *_queue(connection, now),
        *_budgets(connection, now),
        *_machines(connection, now),
        _failing_outside(connection, names),
    ]


def _projects(connection: Connection, names: Mapping[str, str]) -> Iterator[Gauge]:
    counts = {(name, status.value): 0 for name in names.values() for status in RunStatus}
    kinds = runs.c.project_id, runs.c.status
    for project_id, status, count in connection.execute(
        select(*kinds, func.count()).group_by(*kinds)
    ):
        counts[names[project_id], status] = count
    yield Gauge("runs", "Runs that are kept, by status.", counts, ("project", "status"))
    latest = select(func.max(issues.c.last_seen_at)).where(issues.c.project_id == projects.c.id)
    seen = connection.execute(select(projects.c.name, latest.scalar_subquery()))
    times = {(name,): time for name, time in seen if time}
    yield Gauge("last_event_timestamp_seconds", "The latest event's time.", times, ("project",))


def _queue(connection: Connection, now: float) -> Iterator[Gauge]:
    due = select(runs.c.failure_code, func.count(), func.min(runs.c.not_before))
    due = due.where(runs.c.status == RunStatus.QUEUED, runs.c.not_before <= now)
    depths, waits = {(_TURN,): 0}, {(_TURN,): 0.0}
    for code, count, since in connection.execute(due.group_by(runs.c.failure_code)):
        depths[code or _TURN,], waits[code or _TURN,] = count, now - since
    yield Gauge("queue_depth", "Queued runs that are due.", depths, ("waits_for",))
    yield Gauge("queue_oldest_seconds", "How long the first has been due.", waits, ("waits_for",))


def _budgets(connection: Connection, now: float) -> Iterator[Gauge]:
    controls, spent = controls_of(connection), spent_today(connection, now)
    used = {("usd",): spent.cost_usd, ("unpriced_tokens",): spent.unpriced_tokens}
    most = {("usd",): controls.daily_cost_usd, ("unpriced_tokens",): controls.daily_unpriced_tokens}
    yield Gauge("spent_today", "Spent on models in this UTC day.", used, ("unit",))
    yield Gauge("daily_budget", "The most that a day may spend.", most, ("unit",))
    yield Gauge("paused", "1 while every project is paused.", {(): controls.paused})


def _machines(connection: Connection, now: float) -> Iterator[Gauge]:
    online = count_workers(connection, now)
    yield Gauge("workers_online", "Workers with a fresh heartbeat.", {(): online})
    yield Gauge("runners_online", "Runners that take jobs.", {(): count_online(connection, now)})
    known = connection.execute(select(func.count()).select_from(runners)).scalar_one()
    yield Gauge("runners", "Runners that have a token.", {(): known})
    failing = {(row.name,): now - row.since for row in connection.execute(select(failing_jobs))}
    yield Gauge("job_failing_seconds", "How long a periodic job has failed.", failing, ("task",))


def _failing_outside(connection: Connection, names: Mapping[str, str]) -> Gauge:
    counts = {}
    for kind, (table, is_tried) in _OUTSIDE.items():
        failing = select(table.c.project_id, func.count()).where(table.c.failures > 0, is_tried)
        for project_id, count in connection.execute(failing.group_by(table.c.project_id)):
            counts[names[project_id], kind] = count
    said = "Connections and pull requests whose last try failed."
    return Gauge("outside_failing", said, counts, ("project", "kind"))
