"""What darner's fixes achieved in a window of days."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from statistics import median

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Integer, cast, func, or_, select

from darner.projects.fields import Moment
from darner.records.review import Severity
from darner.records.statuses import IssueStatus
from darner.records.times import DAY
from darner.records.ways import CODE_QUALITY
from darner.runs.daily_costs import spent_since
from darner.runs.outcomes import Kind
from darner.runs.views.filters import CategoryChoice, stored_category, window_start
from darner.store.tables.issues import issues
from darner.store.tables.lineage import outcomes
from darner.store.tables.told import told_issues

_COUNTED = {
    "pull_requests_merged": Kind.MERGED,
    "improvements_observed_live": Kind.LIVE,
    "issue_resolutions": Kind.RESOLVED,
}


class OutcomeCounts(BaseModel):
    pull_requests_merged: int
    improvements_observed_live: int = Field(description="On the day that darner found it live.")
    issue_resolutions: int = Field(description="By darner, and of every category.")


class DayOutcomes(BaseModel):
    date: date
    counts: OutcomeCounts
    confirmed_counts: OutcomeCounts = Field(description="The same as `counts`.")


class Current(BaseModel):
    known_open_critical_count: int = Field(
        description="Code Quality's open critical findings, whatever the window and category."
    )


class Outcomes(BaseModel):
    as_of: Moment
    days: list[DayOutcomes]
    totals: OutcomeCounts
    confirmed_totals: OutcomeCounts = Field(description="The same as `totals`.")
    current: Current
    share_merged_by_people: float | None = Field(
        description="Of the pull requests that a person merged or closed, from 0 to 1."
    )
    median_seconds_to_pull_request: float | None = Field(
        description="From an error's first event, or its return, to the pull request."
    )
    cost_per_merged_fix_usd: float | None = Field(
        description="All that the project spent, over the fixes that merged. Null with a "
        "category, or where a model had no price."
    )


def outcomes_of(
    connection: Connection,
    project_id: str,
    dates: Sequence[date],
    category: CategoryChoice | None,
    now: float,
) -> Outcomes:
    start, row = window_start(len(dates), now), outcomes.c
    which = [row.project_id == project_id, row.time >= start]
    if category:
        which.append(or_(row.category == stored_category(category), row.kind == Kind.RESOLVED))

    def count(*more: ColumnElement[bool]) -> int:
        return connection.execute(select(func.count()).where(*which, *more)).scalar_one()

    day = cast(func.floor((row.time - start) / DAY), Integer).label("day")
    by_day = select(day, func.count()).where(*which).group_by("day")
    found = {
        name: Counter(dict(connection.execute(by_day.where(row.kind == kind)).all()))
        for name, kind in _COUNTED.items()
    }
    totals = OutcomeCounts(**{name: counts.total() for name, counts in found.items()})
    by_people = count(row.kind == Kind.MERGED, ~row.by_darner)
    decided = by_people + count(row.kind == Kind.CLOSED)
    timed = select(row.amount).where(*which, row.kind == Kind.OPENED, row.amount.is_not(None))
    seconds = connection.scalars(timed).all()
    merged = totals.pull_requests_merged
    spent = spent_since(connection, project_id, start) if merged and not category else None
    daily = [OutcomeCounts(**{k: v[n] for k, v in found.items()}) for n in range(len(dates))]
    return Outcomes(
        as_of=now,
        days=[
            DayOutcomes(date=one, counts=counts, confirmed_counts=counts)
            for one, counts in zip(dates, daily, strict=True)
        ],
        totals=totals,
        confirmed_totals=totals,
        current=Current(known_open_critical_count=_open_critical(connection, project_id)),
        share_merged_by_people=by_people / decided if decided else None,
        median_seconds_to_pull_request=median(seconds) if seconds else None,
        cost_per_merged_fix_usd=None if spent is None else spent / merged,
    )


def _open_critical(connection: Connection, project_id: str) -> int:
    """It starts from the told issues, which are few beside the errors."""
    told = told_issues.c
    status = select(issues.c.status).where(issues.c.id == told.issue_id).scalar_subquery()
    own = select(func.count()).where(told.project_id == project_id, told.channel.in_(CODE_QUALITY))
    critical = own.where(told.severity == Severity.CRITICAL, status == IssueStatus.OPEN)
    return connection.execute(critical).scalar_one()
