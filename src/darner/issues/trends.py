"""How often an issue's events came, and how many issues had any."""

from sqlalchemy import Connection, func, select

from darner.store.tables.events import events
from darner.store.tables.issues import issues


def event_counts(
    connection: Connection, issue_id: str, start: float, step: float, steps: int
) -> list[int]:
    """One count of the index for each step, which is far quicker than grouping its rows."""
    own = select(func.count()).where(events.c.issue_id == issue_id)
    edges = [start + n * step for n in range(steps)]
    spans = (own.where(events.c.time >= edge, events.c.time < edge + step) for edge in edges)
    return list(connection.execute(select(*(span.scalar_subquery() for span in spans))).one())


def issues_seen(connection: Connection, project_id: str, since: float) -> int:
    seen = issues.c.project_id == project_id, issues.c.last_seen_at >= since
    counted = select(func.count()).where(*seen, issues.c.merged_into.is_(None))
    return connection.execute(counted).scalar_one()
