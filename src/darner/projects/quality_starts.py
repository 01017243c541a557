"""Since when Code Quality has been on. It reads nothing that shipped before."""

from sqlalchemy import Connection, delete, select

from darner.projects.settings import Settings
from darner.store.database import upsert
from darner.store.tables.quality_starts import quality_starts


def quality_since(connection: Connection, project_id: str) -> float | None:
    """None while it is off."""
    own = select(quality_starts.c.since).filter_by(project_id=project_id)
    return connection.scalars(own).first()


def note_quality(connection: Connection, project_id: str, saved: Settings, now: float) -> None:
    if saved.enabled and saved.code_quality.enabled:
        start = upsert(connection, quality_starts).values(project_id=project_id, since=now)
        connection.execute(start.on_conflict_do_nothing())
    else:
        connection.execute(delete(quality_starts).filter_by(project_id=project_id))
