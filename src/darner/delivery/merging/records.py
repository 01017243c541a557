"""The record of a fix's way to merging, and the columns of its pull request that mirror it."""

from typing import Any

from sqlalchemy import Connection

from darner.issues.milestones import Mark, mark_run
from darner.records.merging import MergeRecord, Progress
from darner.records.statuses import CiState, MergeStatus
from darner.records.storing import from_document, to_document
from darner.store.tables.pull_requests import PullRow

NO_MERGE = dict.fromkeys(("merge_record", "merge_due_at", "prove_at"))


def merge_of(pull: PullRow | None) -> MergeRecord | None:
    """None for a fix that was never darner's to merge, or that has been revised."""
    return from_document(pull.merge_record, MergeRecord) if pull and pull.merge_record else None


def merge_columns(fix: MergeRecord) -> dict[str, Any]:
    return {
        "merge_record": to_document(fix),
        "merge_due_at": fix.due_at,
        "merge_status": fix.status,
        "hold_reasons": to_document(fix.holds) if fix.status is MergeStatus.HELD else [],
    }


def mark_merge(connection: Connection, pull: PullRow, fix: MergeRecord, now: float) -> None:
    """`pull` is the row from before `fix` was saved."""
    if fix.status == pull.merge_status:
        return
    if fix.status is MergeStatus.HELD:
        codes = dict.fromkeys(one.code for one in fix.holds)
        mark_run(connection, pull.run_id, Mark.MERGE_HELD, now, *codes)
    elif fix.status is MergeStatus.STOPPED and fix.stop:
        mark_run(connection, pull.run_id, Mark.MERGE_STOPPED, now, fix.stop)
    elif fix.merged_by_darner and pull.ci != CiState.PASSED:
        mark_run(connection, pull.run_id, Mark.CI_PASSED, now)


def ci_columns(pull: PullRow, fix: MergeRecord) -> dict[str, Any]:
    """What the merge did about CI, so that its result is awaited like any other."""
    if fix.merged_by_darner:
        return {"ci": CiState.PASSED}
    if pull.ci != CiState.DUE:
        return {}
    if fix.ci is Progress.DONE:
        opened = pull.opened | {"commits": list(fix.commits)}
        return {"opened": opened, "ci": CiState.AWAITED, "ci_since": fix.ci_started_at}
    return {"ci": CiState.HELD} if fix.due_at is None else {}
