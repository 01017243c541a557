"""The issues that darner took on and the pull requests that it opened, by day and by resource."""

from collections import Counter
from datetime import UTC, date, datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Select,
    Subquery,
    cast,
    func,
    select,
)
from sqlalchemy.dialects.postgresql import distinct_on

from darner.issues.summaries import ResourceLabel
from darner.projects.fields import Moment, Uuid
from darner.projects.lists import ProjectQuery
from darner.records.statuses import RunStatus
from darner.records.times import DAY
from darner.runs.views.achievements import Outcomes, outcomes_of
from darner.runs.views.anomalies import DAYS_BEFORE, Anomaly, anomaly_of
from darner.runs.views.filters import CategoryChoice, stored_category, window_start
from darner.store.tables.projects import resources
from darner.store.tables.runs import runs

Counting = Select[int]


class StatsQuery(ProjectQuery):
    days: int = Field(default=30, ge=1, le=217, description="UTC days, with today.")
    category: CategoryChoice | None = Field(default=None, description="Read only its runs.")


class Activity(BaseModel):
    issues_opened: int = Field(description="Each issue counts once, on the day of its first run.")
    pull_requests_opened: int


class DayActivity(Activity):
    date: date


class Stats(BaseModel):
    project_id: Uuid
    window_start: date
    window_end: date
    days: list[DayActivity]
    totals: Activity
    outcomes: Outcomes


class ResourceActivity(Activity):
    project_id: Uuid
    resource: ResourceLabel
    deleted: bool
    last_analyzed_at: Moment | None = Field(description="When its latest run began, of any kind.")
    anomaly: Anomaly


def stats_of(connection: Connection, query: StatsQuery, now: float) -> Stats:
    start = window_start(query.days, now)

    def by_day(counted: Counting, time: ColumnElement[float]) -> Counter[int]:
        return _counts(connection, counted, cast(func.floor((time - start) / DAY), Integer))

    first = _first_runs(connection, query)
    issues = by_day(select(func.count()).where(first.c.created_at >= start), first.c.created_at)
    pulls = by_day(_pull_requests(query, start), runs.c.pull_request_opened_at)
    days = [
        DayActivity(
            date=datetime.fromtimestamp(start + n * DAY, UTC).date(),
            issues_opened=issues[n],
            pull_requests_opened=pulls[n],
        )
        for n in range(query.days)
    ]
    dates = [day.date for day in days]
    return Stats(
        project_id=query.project_id,
        window_start=days[0].date,
        window_end=days[-1].date,
        days=days,
        totals=Activity(issues_opened=issues.total(), pull_requests_opened=pulls.total()),
        outcomes=outcomes_of(connection, query.project_id, dates, query.category, now),
    )


def resource_activity(
    connection: Connection, query: StatsQuery, now: float
) -> list[ResourceActivity]:
    """By name. A deleted resource is there only while it adds to the window's totals."""
    start, yesterday = window_start(query.days, now), now - DAY
    month_ago = yesterday - DAYS_BEFORE * DAY
    first = _first_runs(connection, query)
    windows = [func.count().filter(first.c.created_at >= t) for t in (start, yesterday, month_ago)]
    firsts = select(first.c.resource_id, *windows).where(
        first.c.created_at >= min(start, month_ago)
    )
    issues, recent, month = Counter[str](), Counter[str](), Counter[str]()
    for one, *counts in connection.execute(firsts.group_by(first.c.resource_id)):
        issues[one], recent[one], month[one] = counts
    pulls = _counts(connection, _pull_requests(query, start), runs.c.resource_id)
    latest = select(func.max(runs.c.started_at)).where(runs.c.resource_id == resources.c.id)
    own = select(resources, latest.scalar_subquery().label("latest"))
    return [
        ResourceActivity(
            project_id=query.project_id,
            resource=ResourceLabel(type=row.type, id=row.id, name=row.name),
            deleted=row.deleted_at is not None,
            last_analyzed_at=row.latest,
            issues_opened=issues[row.id],
            pull_requests_opened=pulls[row.id],
            anomaly=anomaly_of(recent[row.id], month[row.id] - recent[row.id]),
        )
        for row in connection.execute(own.filter_by(project_id=query.project_id).order_by("name"))
        if row.deleted_at is None or issues[row.id] or pulls[row.id]
    ]


def _counts(connection: Connection, counted: Counting, by: ColumnElement[Any]) -> Counter[Any]:
    rows = connection.execute(counted.add_columns(by.label("key")).group_by("key"))
    return Counter({key: count for count, key in rows})


def _first_runs(connection: Connection, query: StatsQuery) -> Subquery:
    """The `created_at` and `resource_id` of each issue's, in one walk along `runs_by_issue`."""
    taken = _runs_of(query).where(runs.c.status != RunStatus.NOT_ELIGIBLE)
    if connection.dialect.name == "sqlite":
        # Beside `min`, SQLite takes a bare column from the first row that has the minimum.
        first = taken.with_only_columns(
            func.min(runs.c.created_at).label("created_at"), runs.c.resource_id
        )
        first = first.group_by(runs.c.issue_id).with_hint(runs, "INDEXED BY runs_by_issue")
    else:
        first = taken.with_only_columns(runs.c.created_at, runs.c.resource_id)
        first = first.ext(distinct_on(runs.c.issue_id)).order_by(
            *runs.c["issue_id", "created_at", "id"]
        )
    return first.subquery()


def _pull_requests(query: StatsQuery, since: float) -> Counting:
    return _runs_of(query).where(runs.c.pull_request_opened_at >= since)


def _runs_of(query: StatsQuery) -> Counting:
    own = select(func.count()).where(runs.c.project_id == query.project_id)
    return own.where(runs.c.category == stored_category(query.category)) if query.category else own
