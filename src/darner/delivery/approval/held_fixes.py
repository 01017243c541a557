"""The owner opens one fix past the workflows that hold it, having read both."""

from dataclasses import replace

from sqlalchemy import Connection

from darner.delivery.approval.approvals import is_held, is_whole, note_approval
from darner.delivery.approval.deciding import audit_run, run_to_decide
from darner.delivery.approval.requeueing import requeue, require_bound
from darner.delivery.handover.carrying import begun_handover
from darner.delivery.handover.progress import note_progress, progress_of
from darner.delivery.handover.terms import destination_of, terms_of
from darner.projects.access import Caller, Right
from darner.projects.binding import BlockerCode
from darner.projects.forge.logins import require_can_push
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.settings import settings_of
from darner.proof.views import Json
from darner.publishing.opening import read_held_workflows
from darner.publishing.outcomes import HeldWorkflows, Skipped
from darner.publishing.refusals import ending_in_a_code
from darner.records.problem import Outage
from darner.records.refusals import Conflict, Forbidden, RefusalCode, Unavailable
from darner.records.skips import SkipCode
from darner.records.storing import to_document
from darner.runs.claim import MAX_ATTEMPTS
from darner.runs.targets import target_of
from darner.runs.views.detail import require_readable, run_detail
from darner.store.tables.runs import RunRow


def open_held_fix(
    instance: Instance,
    caller: Caller,
    project_id: str,
    run_id: str,
    diff_sha256: str,
    jobs_sha256: str,
) -> None:
    """Queues the run. The worker reads the workflows once more before it pushes."""
    with instance.database.read() as connection:
        require_readable(connection, caller, run_id, project_id)
    served = run_detail(instance, run_id)
    with instance.database.write() as connection:
        _, link = _openable(connection, caller, served, diff_sha256, jobs_sha256)
    _require_access(instance, caller, project_id)
    held = _held_now(instance, link, run_id)
    is_same = held is not None and held.jobs_sha256 == jobs_sha256
    with instance.database.write() as connection:
        run, linked = _openable(connection, caller, served, diff_sha256, jobs_sha256)
        if linked.identity != link.identity:
            raise Conflict.of(SkipCode.REPOSITORY_CHANGED)
        if is_same:
            requeue(connection, run, instance.now(), attempts=run.attempts)
            note_approval(connection, run_id, caller, diff_sha256, instance.now())
            note_progress(connection, run_id, jobs_read=jobs_sha256)
            read = {"diff_sha256": diff_sha256, "jobs_sha256": jobs_sha256}
            audit_run(connection, caller, "run.open_held", run, instance.now(), **read)
        else:
            note_progress(connection, run_id, held_workflows=to_document(held))
    if not is_same:
        raise Conflict.of(RefusalCode.RUN_CHANGED if held else RefusalCode.RUN_NOT_HELD)


def _openable(
    connection: Connection, caller: Caller, served: Json, diff_sha256: str, jobs_sha256: str
) -> tuple[RunRow, Link]:
    run = run_to_decide(connection, caller, served["id"], Right.AUTHORISE)
    if not (is_held(connection, run) and is_whole(served)):
        raise Conflict.of(RefusalCode.RUN_NOT_HELD)
    listed = progress_of(connection, run.id).held_workflows["jobs_sha256"]
    if (served["diff_sha256"], listed) != (diff_sha256, jobs_sha256):
        raise Conflict.of(RefusalCode.RUN_CHANGED)
    if run.attempts >= MAX_ATTEMPTS:
        raise Conflict.of(RefusalCode.RUN_ATTEMPTS_EXHAUSTED)
    return run, require_bound(connection, run)


def _require_access(instance: Instance, caller: Caller, project_id: str) -> None:
    """Where darner has lost the repository, the owner's account is not to blame."""
    try:
        require_can_push(instance, caller, project_id)
    except Forbidden:
        with instance.database.read() as connection:
            link = link_of(connection, project_id)
        if link and link.trouble_code == BlockerCode.REPOSITORY_CHANGED:
            raise Conflict.of(SkipCode.REPOSITORY_CHANGED) from None
        if link and (link.trouble_code == BlockerCode.ACCESS_LOST or not link.forge_account_id):
            raise Conflict.of(RefusalCode.REPOSITORY_UNREADABLE) from None
        raise


def _held_now(instance: Instance, link: Link, run_id: str) -> HeldWorkflows | None:
    """As the worker will find them: it carries the fix to the production branch's tip."""
    with instance.database.read() as connection:
        terms = terms_of(settings_of(connection, link.project_id), link)
        progress = replace(progress_of(connection, run_id), look_at=None)
        target = target_of(connection, run_id)
    branch = target.branch if target else link.production_branch

    @ending_in_a_code
    def read() -> HeldWorkflows | Skipped | None:
        if (to := destination_of(instance, link)) is None:
            return Skipped.of(SkipCode.FORGE_REQUIRED)
        begun = begun_handover(progress, to.fetch()) if progress.commit_sha else None
        return read_held_workflows(to, terms, branch, begun.base if begun else None)

    try:
        held = read()
    except Outage as outage:
        raise Unavailable.during(outage) from None
    if isinstance(held, Skipped):
        is_other = held.code is SkipCode.REPOSITORY_CHANGED
        raise Conflict.of(held.code if is_other else RefusalCode.REPOSITORY_UNREADABLE)
    return held
