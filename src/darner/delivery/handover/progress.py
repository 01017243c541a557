"""What darner keeps of a fix between its run and the forge."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from darner.records.times import HOUR
from darner.store.database import put
from darner.store.tables.pull_requests import handovers
from darner.store.tables.runs import runs

REVIEWS_PER_HOUR = 20


@dataclass(frozen=True)
class Progress:
    """A row of `handovers`, which says what each field is."""

    revises: str | None = None
    branch: str | None = None
    approval: str | None = None
    expires_at: float | None = None
    held_workflows: Any = None
    jobs_read: str | None = None
    commit_sha: str | None = None
    repository: str | None = None
    look_at: float | None = None
    handover: Any = None


def progress_of(connection: Connection, run_id: str) -> Progress:
    own = select(*handovers.c[Progress.__match_args__]).filter_by(run_id=run_id)
    return Progress(*connection.execute(own).first() or ())


def may_post_review(connection: Connection, project_id: str, run_id: str, now: float) -> bool:
    """Each fix or revision that was pushed in the last hour, or is being pushed, counts as one."""
    others = runs.c.project_id == project_id, runs.c.id != run_id
    recent = func.coalesce(runs.c.finished_at, now) > now - HOUR
    pushed = select(func.count(runs.c.id)).join(handovers).where(handovers.c.commit_sha > "")
    return connection.execute(pushed.where(*others, recent)).scalar_one() < REVIEWS_PER_HOUR


def note_progress(connection: Connection, run_id: str, **columns: Any) -> None:
    put(connection, handovers, run_id=run_id, **columns)
