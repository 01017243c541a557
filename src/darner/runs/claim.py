"""A worker's hold on a run. Once the run is cancelled or claimed again, it can change nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, update

from darner.issues.milestones import Mark, mark_run, mark_status
from darner.projects.instance import Instance
from darner.records.failures import FailureCode
from darner.records.statuses import WORKING, RunStatus
from darner.records.times import backoff
from darner.store.tables.runs import runs

MAX_ATTEMPTS = 5

_HELD = (
    (runs.c.id == bindparam("run_id"))
    & (runs.c.claims == bindparam("claim"))
    & runs.c.status.in_(WORKING)
)
_CHECK, _CHANGE = select(runs.c.id).where(_HELD), update(runs).where(_HELD)


class Lost(Exception):
    """The run is no longer this worker's."""


class Wait(Exception):
    """Puts the run back in the queue. With `spends_attempt`, that counts against its retries."""

    def __init__(
        self,
        code: FailureCode | None,
        seconds: float = 0,
        detail: str = "",
        *,
        spends_attempt: bool = False,
    ) -> None:
        super().__init__(code)
        self.code, self.seconds, self.detail = code, seconds, detail
        self.spends_attempt = spends_attempt


@dataclass(frozen=True)
class Claim:
    """`run` is the run's row as this attempt began."""

    instance: Instance
    run: Row[Any]

    @property
    def is_last_attempt(self) -> bool:
        return bool(self.run.attempts >= MAX_ATTEMPTS)

    def retry(self, code: FailureCode | None, detail: str, at_least: float = 0) -> Wait:
        seconds = max(backoff(self.run.attempts), at_least)
        return Wait(code, seconds, detail, spends_attempt=True)

    def check(self, connection: Connection) -> None:
        if not connection.scalar(_CHECK, _key(self.run.id, self.run.claims)):
            raise Lost

    @contextmanager
    def write(self, **columns: Any) -> Iterator[Connection]:
        """A transaction that sets these columns of the run, and holds its row."""
        with self.instance.database.write() as connection:
            change = _CHANGE.values(claims=runs.c.claims, **columns)
            if not connection.execute(change, _key(self.run.id, self.run.claims)).rowcount:
                raise Lost
            if "status" in columns:
                mark_status(connection, self.run.id, columns, self.instance.now())
            yield connection

    def note(self, **columns: Any) -> None:
        with self.write(**columns):
            pass

    def put_back(self, wait: Wait) -> None:
        self.note(
            status=RunStatus.QUEUED,
            not_before=self.instance.now() + wait.seconds,
            attempts=self.run.attempts - (not wait.spends_attempt),
            failure_code=wait.code,
            failure_detail=wait.detail or None,
            activity=None,
        )


def begin_attempt(instance: Instance, run_id: str, number: int) -> Claim:
    """Counted before any work, so that a run which kills its process is not tried for ever."""
    with instance.database.write() as connection:
        counted = _CHANGE.values(attempts=runs.c.attempts + 1).returning(runs)
        if (run := connection.execute(counted, _key(run_id, number)).first()) is None:
            raise Lost
        mark_run(connection, run_id, Mark.STARTED, instance.now())
    return Claim(instance, run)


def release(instance: Instance, run_id: str, number: int, seconds: float) -> None:
    """Queue a run again if its attempt ended without a word, or its worker died."""
    with instance.database.write() as connection:
        queued = _CHANGE.values(status=RunStatus.QUEUED, not_before=instance.now() + seconds)
        if connection.execute(queued, _key(run_id, number)).rowcount:
            mark_run(connection, run_id, Mark.WAITING, instance.now())


def _key(run_id: str, number: int) -> dict[str, object]:
    return {"run_id": run_id, "claim": number}
