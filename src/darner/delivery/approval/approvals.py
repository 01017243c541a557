"""A person's word on a fix that waits, and what happens when none comes."""

from sqlalchemy import Connection, select, update

from darner.delivery.approval.deciding import audit_run, run_to_decide
from darner.delivery.approval.requeueing import requeue
from darner.delivery.handover.progress import note_progress, progress_of
from darner.issues.milestones import Mark, mark_run
from darner.projects.access import Caller, Right
from darner.projects.instance import Instance
from darner.projects.projects import lock_project
from darner.proof.views import Json
from darner.records.refusals import Conflict, RefusalCode
from darner.records.skips import SkipCode
from darner.records.statuses import Approval, RunStatus
from darner.runs.endings import finish_run
from darner.runs.views.detail import require_readable, run_detail
from darner.store.tables.pull_requests import handovers
from darner.store.tables.runs import RunRow, runs


def approve(instance: Instance, caller: Caller, run_id: str, diff_sha256: str) -> None:
    with instance.database.read() as connection:
        require_readable(connection, caller, run_id)
    served, now = run_detail(instance, run_id), instance.now()
    with instance.database.write() as connection:
        run = run_to_decide(connection, caller, run_id, Right.DECIDE)
        is_current = (progress_of(connection, run_id).expires_at or 0) > now
        if run.status != RunStatus.AWAITING_APPROVAL or not is_current:
            raise Conflict.of(RefusalCode.RUN_NOT_AWAITING_APPROVAL)
        if not is_whole(served):
            raise Conflict.of(RefusalCode.DIFF_INCOMPLETE)
        if served["diff_sha256"] != diff_sha256:
            raise Conflict.of(RefusalCode.RUN_CHANGED)
        requeue(connection, run, now, attempts=0)
        note_approval(connection, run_id, caller, diff_sha256, now)
        audit_run(connection, caller, "run.approve", run, now, diff_sha256=diff_sha256)


def reject(connection: Connection, caller: Caller, run_id: str, now: float) -> None:
    """Also takes a held fix off the list."""
    run = run_to_decide(connection, caller, run_id, Right.DECIDE)
    if run.status != RunStatus.AWAITING_APPROVAL and not is_held(connection, run):
        raise Conflict.of(RefusalCode.RUN_NOT_AWAITING_APPROVAL)
    declined = {"pull_request_skipped": SkipCode.DECLINED}
    finish_run(connection, runs.c.id == run_id, RunStatus.COMPLETED, now, **declined)
    decision = {"approval": Approval.REJECTED, "decided_by": caller.name, "decided_at": now}
    note_progress(connection, run_id, jobs_read=None, held_workflows=None, **decision)
    audit_run(connection, caller, "run.reject", run, now)


def expire_approvals(instance: Instance) -> None:
    """Periodic."""
    now, waits = instance.now(), runs.c.status == RunStatus.AWAITING_APPROVAL
    late = select(runs.c.id, runs.c.project_id).join(handovers)
    with instance.database.read() as connection:
        due = connection.execute(late.where(waits, handovers.c.expires_at <= now)).all()
    expired = {"pull_request_skipped": SkipCode.APPROVAL_EXPIRED}
    for run_id, project_id in due:
        with instance.database.write() as connection:
            lock_project(connection, project_id)
            if finish_run(
                connection, waits & (runs.c.id == run_id), RunStatus.COMPLETED, now, **expired
            ):
                own = update(handovers).filter_by(run_id=run_id)
                connection.execute(own.values(approval=Approval.EXPIRED))


def note_approval(
    connection: Connection, run_id: str, caller: Caller, diff_sha256: str, now: float
) -> None:
    decision = {"decided_by": caller.name, "decided_at": now, "diff_sha256": diff_sha256}
    note_progress(connection, run_id, approval=Approval.APPROVED, **decision)
    mark_run(connection, run_id, Mark.APPROVED, now, by=caller.name)


def is_whole(served: Json) -> bool:
    return bool(served["diff"]) and not (served["diff_truncated"] or served["diff_withheld"])


def is_held(connection: Connection, run: RunRow) -> bool:
    """A revision never is: leave to open a fix past a job does not reach its later versions."""
    progress = progress_of(connection, run.id)
    is_stopped = run.pull_request_skipped == SkipCode.UNGATED_WORKFLOWS
    return is_stopped and progress.held_workflows is not None and not progress.revises
