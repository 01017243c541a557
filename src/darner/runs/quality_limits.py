"""Code Quality's allowances, which hold its scans and its runs alike."""

from sqlalchemy import ColumnElement, Connection, func, select

from darner.projects.controls import controls_of
from darner.projects.settings import settings_of
from darner.records.failures import FailureCode
from darner.records.statuses import Channel
from darner.records.times import start_of_day
from darner.records.ways import CODE_QUALITY, way_of
from darner.runs.pull_limit import is_full
from darner.runs.spending import Room
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs, spending
from darner.store.tables.scans import scans


def quality_limit(connection: Connection, project_id: str, now: float) -> FailureCode | None:
    if is_full(connection, project_id, way_of(Channel.SCAN)):
        return FailureCode.PULL_REQUEST_LIMIT
    return FailureCode.SPEND_LIMIT if has_spent_the_day(connection, project_id, now) else None


def is_quality(payer_id: ColumnElement[str] | str) -> ColumnElement[bool]:
    """Whether calls that are entered under this id are Code Quality's."""
    of_scan = select(scans.c.id).where(scans.c.id == payer_id)
    of_run = select(runs.c.id).join(issues, issues.c.id == runs.c.issue_id)
    of_run = of_run.where(runs.c.id == payer_id, issues.c.channel.in_(CODE_QUALITY))
    return of_scan.exists() | of_run.exists()


def has_spent_the_day(connection: Connection, project_id: str, now: float) -> bool:
    return not quality_room(connection, project_id, now).admits_a_run


def quality_room(connection: Connection, project_id: str, now: float) -> Room:
    """In dollars."""
    spent = select(func.coalesce(func.sum(spending.c.cost_usd), 0)).where(
        spending.c.project_id == project_id,
        spending.c.time >= start_of_day(now),
        is_quality(spending.c.run_id),
    )
    limit = settings_of(connection, project_id).code_quality.daily_cost_usd
    left = limit - float(connection.execute(spent).scalar_one())
    return Room(left, limit, controls_of(connection).run_cost_usd)
