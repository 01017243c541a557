"""What a project has spent. Past days are added up once, so the stats need not read each call."""

from sqlalchemy import ColumnElement, Connection, Integer, Select, case, cast, func, select

from darner.projects.instance import Instance
from darner.records.times import DAY, start_of_day
from darner.runs.outcomes import Kind, record_outcome
from darner.store.tables.lineage import outcomes
from darner.store.tables.projects import projects
from darner.store.tables.runs import spending


def spent_since(connection: Connection, project_id: str, start: float) -> float | None:
    """`start` begins a day. None if a model had no price."""
    added = select(_total(outcomes.c.amount)).filter_by(project_id=project_id, kind=Kind.SPENT)
    earlier = connection.scalar(added.where(outcomes.c.time >= start))
    later = connection.scalar(_unadded(connection, project_id).where(spending.c.time >= start))
    return None if earlier is None or later is None else earlier + later


def add_up_days(instance: Instance) -> None:
    """Periodic. A day is left until its last calls have long been answered."""
    day = cast(func.floor(spending.c.time / DAY), Integer).label("day")
    is_past = spending.c.time < start_of_day(instance.now() - DAY)
    with instance.database.read() as connection:
        totals = [
            {"project_id": one, "subject": str(number), "time": number * DAY, "amount": cost}
            for one in connection.scalars(select(projects.c.id)).all()
            for cost, number in connection.execute(
                _unadded(connection, one).add_columns(day).where(is_past).group_by("day")
            )
        ]
    if totals:
        with instance.database.write() as connection:
            for total in totals:
                record_outcome(connection, kind=Kind.SPENT, **total)


def _unadded(connection: Connection, project_id: str) -> Select[float | None]:
    last = select(func.max(outcomes.c.time)).filter_by(project_id=project_id, kind=Kind.SPENT)
    since = (connection.scalar(last) or 0) + DAY
    own = spending.c.project_id == project_id, spending.c.time >= since
    return select(_total(spending.c.cost_usd)).where(*own)


def _total(cost: ColumnElement[float]) -> ColumnElement[float | None]:
    return case((func.count() == func.count(cost), func.coalesce(func.sum(cost), 0.0)))
