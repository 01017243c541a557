"""One run in full. Secrets are hidden as it is read, so one that is set later is hidden too."""

from copy import copy
from dataclasses import asdict, replace

from sqlalchemy import Connection, select

from darner.fixing.hiding import hide_fields
from darner.fixing.views import result_view
from darner.issues.told_views import told_view
from darner.projects.access import Caller
from darner.projects.instance import Instance
from darner.projects.secrets import redactor_for
from darner.proof.views import Json, explained
from darner.records.refusals import NotFound
from darner.records.run import Result
from darner.records.skips import SkipCode
from darner.records.source import SourceCode
from darner.records.storing import from_document
from darner.runs.spending import usage_of
from darner.runs.views.aftermaths import evidence_of
from darner.runs.views.deliveries import workflows_of
from darner.runs.views.summaries import STAGES, run_summaries
from darner.store.tables.runs import RunRow, run_results, runs


def require_readable(
    connection: Connection, caller: Caller, run_id: str, project_id: str | None = None
) -> None:
    """A run that the caller may not read is refused like one that does not exist."""
    owner = _project_of(connection, run_id)
    if caller.role_in(owner) is None or project_id not in (None, owner):
        raise _not_found()


def run_detail(instance: Instance, run_id: str) -> Json:
    with instance.database.read() as connection:
        project_id = _project_of(connection, run_id)
    # A redactor learns from the code that it reads, and the project's own is shared.
    redactor = copy(redactor_for(instance, project_id))
    with instance.database.read() as connection:
        whole = select(runs, run_results.c.result, run_results.c.model).outerjoin(run_results)
        if (run := connection.execute(whole.where(runs.c.id == run_id)).first()) is None:
            raise _not_found()
        [summary] = run_summaries(connection, [run_id], redactor)
        usage, unconfirmed = usage_of(connection, run_id)
        workflows = workflows_of(connection, run_id, redactor)
        evidence = evidence_of(connection, run_id, redactor)
        told = told_view(connection, run.issue_id, redactor)
    has_result = run.result is not None and run.status not in STAGES
    result = from_document(run.result, Result) if has_result else Result()
    # The row has the last word: a run can be held or cancelled after its result is saved.
    view = result_view(replace(result, skipped=summary.pull_request_skipped), redactor)
    listed = summary.model_dump(mode="json")
    return {
        **listed,
        **{name: value for name, value in view.items() if name not in listed},
        "source_commit": run.source_sha and {"sha": run.source_sha, "origin": run.source_origin},
        "source_unavailable": _source_unavailable(run),
        "model": hide_fields(run.model, redactor),
        "usage": asdict(usage if usage.calls else result.usage),
        "unconfirmed_usage": asdict(unconfirmed),
        "lineage_evidence": evidence,
        **workflows,
        **told,
    }


def _source_unavailable(run: RunRow) -> Json | None:
    if run.pull_request_skipped != SkipCode.SOURCE_UNAVAILABLE or not run.source_reason:
        return None
    reason = SourceCode(run.source_reason)
    return {"reason": reason, **explained(reason), "deployment_id": run.deployment_id}


def _project_of(connection: Connection, run_id: str) -> str:
    if project_id := connection.scalar(select(runs.c.project_id).where(runs.c.id == run_id)):
        return str(project_id)
    raise _not_found()


def _not_found() -> NotFound:
    return NotFound("run not found.", "Copy its ID from `darner list`.")
