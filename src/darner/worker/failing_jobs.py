"""Keeps a job's failure where any server's metrics can read it."""

from sqlalchemy import delete, select

from darner.projects.instance import Instance
from darner.records.refusals import Unavailable
from darner.store.database import upsert
from darner.store.tables.failing_jobs import failing_jobs

# Another worker may have run the same job meanwhile.
_TRUSTED_SECONDS = 60


class JobRecord:
    """It touches the database when the outcome changes, and else once a minute."""

    def __init__(self, instance: Instance, name: str) -> None:
        self._instance, self._name = instance, name
        self._failing, self._noted_at = False, 0.0

    def note(self, *, failing: bool) -> None:
        now = self._instance.now()
        if failing == self._failing and now - self._noted_at < _TRUSTED_SECONDS:
            return
        try:
            self._save(failing, now)
        except Unavailable:
            return
        self._failing, self._noted_at = failing, now

    def _save(self, failing: bool, now: float) -> None:
        with self._instance.database.read() as connection:
            own = select(failing_jobs.c.name).filter_by(name=self._name)
            if bool(connection.scalar(own)) == failing:
                return
        with self._instance.database.write() as connection:
            if failing:
                row = upsert(connection, failing_jobs).values(name=self._name, since=now)
                connection.execute(row.on_conflict_do_nothing())
            else:
                connection.execute(delete(failing_jobs).filter_by(name=self._name))
