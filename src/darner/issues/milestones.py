"""The record of what happened to a run or an issue. Mark it in the transaction of the change."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, func, insert, select

from darner.records.codes import Code
from darner.records.skips import SkipCode
from darner.records.statuses import RunStatus, RunTrigger
from darner.store.bulk import write_rows
from darner.store.tables.issues import issues
from darner.store.tables.milestones import milestones
from darner.store.tables.runs import runs

# For each run and each issue. All of them go when the issue does.
KEPT = 100

_ADD = insert(milestones)


class Mark(Code):
    """The kinds of milestone. Each one's message is its label."""

    QUEUED = "queued", "Queued"
    STARTED = "started", "Work began"
    DIAGNOSING = "diagnosing", "Diagnosing"
    FIXING = "fixing", "Fixing"
    REVIEWING = "reviewing", "Reviewing"
    WAITING = "waiting", "Went back to wait"
    APPROVAL_NEEDED = "approval_needed", "Approval needed"
    APPROVED = "approved", "Approved"
    DECLINED = "declined", "Declined"
    APPROVAL_EXPIRED = "approval_expired", "Approval expired"
    HELD_BY_WORKFLOWS = "held_by_workflows", "Held by the workflow gate"
    MERGE_HELD = "merge_held", "Merge held"
    MERGE_STOPPED = "merge_stopped", "Merge stopped"
    PULL_OPENED = "pull_request_opened", "Pull request opened"
    PULL_REVISED = "pull_request_revised", "Pull request revised"
    PULL_CLOSED = "pull_request_closed", "Pull request closed"
    PULL_REOPENED = "pull_request_reopened", "Pull request reopened"
    PULL_MERGED = "pull_request_merged", "Pull request merged"
    CI_HELD = "ci_held", "CI held"
    CI_PASSED = "ci_passed", "CI passed"
    CI_FAILED = "ci_failed", "CI failed"
    FIX_LIVE = "fix_live", "Fix is live"
    COMPLETED = "completed", "Completed"
    NOT_ELIGIBLE = "not_eligible", "Not eligible"
    FAILED = "failed", "Failed"
    CANCELLED = "cancelled", "Cancelled"
    RESOLVED = "resolved", "Issue resolved"
    IGNORED = "ignored", "Issue ignored"
    REOPENED = "reopened", "Issue reopened"
    REGRESSED = "regressed", "Issue regressed"


_OF_STATUS = {
    RunStatus.QUEUED: Mark.WAITING,
    RunStatus.AWAITING_APPROVAL: Mark.APPROVAL_NEEDED,
    RunStatus.PR_OPEN: Mark.PULL_OPENED,
}
_OF_SKIP: dict[Code | None, Mark] = {
    SkipCode.DECLINED: Mark.DECLINED,
    SkipCode.APPROVAL_EXPIRED: Mark.APPROVAL_EXPIRED,
    SkipCode.UNGATED_WORKFLOWS: Mark.HELD_BY_WORKFLOWS,
}


@dataclass(frozen=True)
class Milestone:
    """`detail` gives the `codes` in words, or names a person. An issue's has no `run_id`."""

    kind: Mark
    time: float
    project_id: str
    issue_id: str
    run_id: str | None
    codes: tuple[str, ...] = ()
    detail: str = ""

    @property
    def label(self) -> str:
        return self.kind.message


def mark_run(
    connection: Connection, run_id: str, kind: Mark, now: float, *why: Code, by: str = ""
) -> None:
    detail = f"By {by}." if by else " ".join(code.message for code in why)
    _mark(connection, {"run_id": run_id}, kind=kind, time=now, codes=list(why), detail=detail)


def mark_status(
    connection: Connection, run_id: str, columns: Mapping[str, Any], now: float
) -> None:
    """For a change of these columns of a run, which include its status."""
    status, why = columns["status"], columns.get("failure_code")
    why = why or columns.get("pull_request_skipped")
    kind = _OF_SKIP.get(why) or _OF_STATUS.get(status) or Mark(status)
    mark_run(connection, run_id, kind, now, *filter(None, [why]))


def mark_issue(connection: Connection, issue_id: str, kind: Mark, now: float) -> None:
    _mark(connection, {"issue_id": issue_id}, kind=kind, time=now)


def mark_regressions(connection: Connection, issue_ids: Iterable[str], now: float) -> None:
    """In one statement, for intake. The resolution before each one has trimmed its record."""
    rows = [{"issue_id": one, "kind": Mark.REGRESSED.value, "time": now} for one in issue_ids]
    write_rows(connection, _ADD, rows)


def timeline_of(connection: Connection, run_id: str) -> list[Milestone]:
    """Oldest first, with those of its issue until another run took that up."""
    if (run := connection.execute(select(runs).filter_by(id=run_id)).first()) is None:
        return []
    later = runs.c.created_at > run.created_at, runs.c.trigger != RunTrigger.REVISION
    next_run = select(func.min(runs.c.created_at)).filter_by(issue_id=run.issue_id).where(*later)
    of_issue = (milestones.c.issue_id == run.issue_id) & (milestones.c.time > run.created_at)
    if (until := connection.scalar(next_run)) is not None:
        of_issue &= milestones.c.time <= until
    found = all_milestones().where((milestones.c.run_id == run_id) | of_issue)
    return [
        Milestone(Mark.QUEUED, run.created_at, run.project_id, run.issue_id, run_id),
        *map(milestone_from, connection.execute(found.order_by(milestones.c.number))),
    ]


def all_milestones() -> Select[*tuple[Any, ...]]:
    """Rows for `milestone_from`."""
    own = milestones.c["kind", "time", "run_id", "codes", "detail", "position"]
    of_issue = issues.c.id == func.coalesce(milestones.c.issue_id, runs.c.issue_id)
    joined = milestones.outerjoin(runs, runs.c.id == milestones.c.run_id).join(issues, of_issue)
    return select(*own, issues.c.project_id, issues.c.id.label("issue_id")).select_from(joined)


def milestone_from(row: Row[*tuple[Any, ...]]) -> Milestone:
    subject = row.project_id, row.issue_id, row.run_id
    return Milestone(Mark(row.kind), row.time, *subject, tuple(row.codes or ()), row.detail or "")


def _mark(connection: Connection, subject: dict[str, str], **columns: Any) -> None:
    connection.execute(_ADD, subject | columns)
    newest = select(milestones.c.number).filter_by(**subject).order_by(milestones.c.number.desc())
    if (surplus := connection.scalar(newest.offset(KEPT).limit(1))) is not None:
        own = delete(milestones).filter_by(**subject)
        connection.execute(own.where(milestones.c.number <= surplus))
