"""A worker's try at a scan: how it begins, waits, fails and ends."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select, update

from darner.projects.instance import Instance
from darner.records.failures import FailureCode
from darner.records.times import MINUTE
from darner.runs.quality_limits import quality_limit
from darner.sources.paid_scans.leases import Leases
from darner.sources.paid_scans.running import MAX_SECONDS, reason_to_wait
from darner.sources.quality.gathering import IS_WANTED, ScanRow
from darner.sources.quality.recording import findings_left
from darner.sources.quality.states import ScanStatus, WaitingReason
from darner.store.tables.scans import scans

RECHECK_SECONDS = MINUTE
HOLD_SECONDS = MAX_SECONDS + 2 * MINUTE
RETRY_SECONDS = (MINUTE, 5 * MINUTE, 15 * MINUTE)
MAX_TRIES = len(RETRY_SECONDS) + 1

_LEASES = Leases(scans, scans.c.due_at, scans.c.claims, HOLD_SECONDS)


@dataclass(frozen=True)
class ScanClaim:
    """`scan` is its row as this try began."""

    instance: Instance
    scan: ScanRow

    def hold(self, connection: Connection, **columns: Any) -> None:
        """Sets these columns and renews the hold. Raises Lost once the scan is off or another's."""
        is_running = scans.c.status == ScanStatus.RUNNING
        _LEASES.renew(connection, self.scan, self.instance.now(), is_running, IS_WANTED, **columns)

    def end(self, connection: Connection, status: ScanStatus, **columns: Any) -> None:
        ended = {"completed_at": self.instance.now(), "due_at": None}
        self.hold(connection, status=status, **ended, **columns)

    def wait(self, reason: WaitingReason) -> None:
        """It does not count as a try."""
        with self.instance.database.write() as connection:
            waiting = _waiting(reason, self.instance.now() + RECHECK_SECONDS)
            self.hold(connection, attempts=self.scan.attempts - 1, **waiting)

    def fail(self, code: FailureCode, detail: str, *, may_pass: bool) -> None:
        failure = {"failure_code": code, "failure_detail": detail}
        with self.instance.database.write() as connection:
            if may_pass and self.scan.attempts < MAX_TRIES:
                again = self.instance.now() + RETRY_SECONDS[self.scan.attempts - 1]
                self.hold(connection, **_waiting(WaitingReason.RETRYING, again), **failure)
            else:
                self.end(connection, ScanStatus.FAILED, **failure)


def claim_scan(instance: Instance, scan_id: str) -> ScanClaim | None:
    """None when it is no longer due, or has to wait."""
    now = instance.now()
    with instance.database.write() as connection:
        due = select(scans).filter_by(id=scan_id).where(scans.c.due_at <= now, IS_WANTED)
        if (scan := connection.execute(due.with_for_update(of=scans)).first()) is None:
            return None
        if reason := waiting_reason(connection, scan.project_id, now):
            own = update(scans).filter_by(id=scan_id)
            connection.execute(own.values(_waiting(reason, now + RECHECK_SECONDS)))
            return None
        cleared = dict.fromkeys(("waiting_reason", "failure_code", "failure_detail"))
        begun = _LEASES.take(
            connection, scan_id, now, status=ScanStatus.RUNNING, started_at=now, **cleared
        )
        return ScanClaim(instance, begun) if begun else None


def waiting_reason(connection: Connection, project_id: str, now: float) -> WaitingReason | None:
    if code := reason_to_wait(connection, now) or quality_limit(connection, project_id, now):
        return WaitingReason(code)
    return WaitingReason.FINDINGS_LIMIT if findings_left(connection, project_id, now) <= 0 else None


def _waiting(reason: WaitingReason, until: float) -> dict[str, Any]:
    return {"status": ScanStatus.WAITING, "waiting_reason": reason, "due_at": until}
