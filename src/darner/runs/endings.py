"""How a run ends."""

from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import ColumnElement, Connection, delete, update

from darner.issues.milestones import mark_status
from darner.records.failures import FailureCode
from darner.records.run import Result
from darner.records.skips import SkipCode
from darner.records.statuses import RunStatus
from darner.runs.claim import Claim
from darner.store.tables.runs import run_steps, runs


@dataclass(eq=False)
class Ending(Exception):
    """Raised to end a run early. `detail` speaks of this run's failure or skip."""

    status: RunStatus
    failure: FailureCode | None = None
    skipped: SkipCode | None = None
    detail: str = ""
    remedy: str = ""

    @classmethod
    def failed(cls, code: FailureCode, detail: str = "") -> Self:
        return cls(RunStatus.FAILED, code, detail=detail)

    @classmethod
    def skipping(cls, code: SkipCode, detail: str = "") -> Self:
        return cls(RunStatus.COMPLETED, skipped=code, detail=detail)

    @classmethod
    def stopped(cls, code: SkipCode | FailureCode) -> Self:
        """By a rule or a setting, and not by a fault."""
        return cls.skipping(code) if isinstance(code, SkipCode) else cls(RunStatus.CANCELLED, code)


def ending_without_fix(result: Result, *, asked_in_words: bool) -> Ending | None:
    if result.failure:
        return Ending.failed(result.failure.code, result.failure.detail)
    if asked_in_words and result.skipped is SkipCode.LOW_CONFIDENCE:
        return Ending(RunStatus.NOT_ELIGIBLE, FailureCode.TOO_UNCLEAR)
    return Ending.skipping(result.skipped) if result.skipped else None


def end_run(claim: Claim, ending: Ending) -> None:
    with claim.write() as connection:
        finish_run(
            connection,
            runs.c.id == claim.run.id,
            ending.status,
            claim.instance.now(),
            failure_code=ending.failure,
            pull_request_skipped=ending.skipped,
            failure_detail=ending.detail or None,
            skip_remedy=ending.remedy or None,
        )


def finish_run(
    connection: Connection,
    which: ColumnElement[bool],
    status: RunStatus,
    now: float,
    **columns: Any,
) -> list[str]:
    """The ids of those it ended. A worker's claim on one lapses, and its journal goes."""
    blank = ("failure_code", "failure_detail", "pull_request_skipped", "skip_remedy", "activity")
    ended = update(runs).where(which).returning(runs.c.id)
    values = dict.fromkeys(blank) | {"status": status, "finished_at": now} | columns
    ids = list(connection.scalars(ended.values(values)))
    connection.execute(delete(run_steps).where(run_steps.c.run_id.in_(ids)))
    for run_id in ids:
        mark_status(connection, run_id, values, now)
    return ids
