"""Who may decide on a run, and the record of what they decided."""

from sqlalchemy import Connection, select

from darner.projects.access import Caller, Right, authorise
from darner.projects.audit import audit
from darner.projects.projects import lock_project
from darner.runs.views.detail import require_readable
from darner.store.tables.runs import RunRow, runs


def run_to_decide(connection: Connection, caller: Caller, run_id: str, right: Right) -> RunRow:
    """Its row, which holds until the transaction ends."""
    require_readable(connection, caller, run_id)
    project_id = connection.execute(select(runs.c.project_id).filter_by(id=run_id)).scalar_one()
    authorise(connection, caller, project_id, right)
    lock_project(connection, project_id)
    return connection.execute(select(runs).filter_by(id=run_id)).one()


def audit_run(
    connection: Connection, caller: Caller, action: str, run: RunRow, now: float, **read: str
) -> None:
    """`read` names the version of the fix that the decision was about."""
    audit(
        connection,
        caller,
        action,
        now,
        project_id=run.project_id,
        target_id=run.id,
        after=read or None,
    )
