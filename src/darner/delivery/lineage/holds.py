"""What earlier fixes mean for one that darner would merge, and for their lineages."""

from sqlalchemy import Connection, func, select

from darner.delivery.handover.progress import progress_of
from darner.delivery.lineage.undoing import undone_paths
from darner.projects.instance import Instance
from darner.publishing.handover import Handover
from darner.records.holds import Hold, HoldCode, hold
from darner.records.lineage import LineageHold
from darner.records.patch import Patch
from darner.records.statuses import RunTrigger
from darner.records.storing import from_document
from darner.records.times import DAY
from darner.runs.lineages import lineage_of, lineages_of, parent_of, save_hold
from darner.store.tables.lineage import lineages, watches
from darner.store.tables.runs import runs

REGRESSIONS_THAT_HOLD = 2
REGRESSIONS_COUNT_FOR = 7 * DAY


def lineage_holds(
    connection: Connection, run_id: str, now: float, patch: Patch | None = None
) -> list[Hold]:
    """It only reads. `patch` is the run's fix, and is needed only before that has been pushed."""
    run = connection.execute(select(runs.c.project_id, runs.c.trigger).filter_by(id=run_id)).one()
    if run.trigger == RunTrigger.REVERT:
        return [hold(HoldCode.PERSON_MERGES)]
    holds = []
    if (lineage := lineage_of(connection, run_id)) and lineage.hold:
        is_capped = lineage.hold is LineageHold.CAP
        holds.append(hold(HoldCode.LINEAGE_CAP if is_capped else HoldCode.LINEAGE_HELD))
    if parent := parent_of(connection, run_id):
        if patch is None:
            patch = from_document(progress_of(connection, run_id).handover, Handover).fix.patch
        if paths := undone_paths(parent.patch, patch):
            code = HoldCode.LINEAGE_UNDOES_PARENT
            holds.append(Hold(code, paths, code.remedy))
    recent = watches.c.regressed_at > now - REGRESSIONS_COUNT_FOR
    regressed = select(func.count()).where(watches.c.project_id == run.project_id, recent)
    if connection.execute(regressed).scalar_one() >= REGRESSIONS_THAT_HOLD:
        holds.append(hold(HoldCode.RECENT_REGRESSIONS))
    return holds


def save_holds(instance: Instance) -> None:
    """Periodic: a hold stands even if the pull request is reopened, or the project points back."""
    with instance.database.read() as connection:
        unheld = connection.scalars(select(lineages.c.id).filter_by(hold_reason=None)).all()
        found = lineages_of(connection, unheld) if unheld else {}
    for lineage in found.values():
        if lineage.hold:
            with instance.database.write() as connection:
                save_hold(connection, lineage.id, lineage.hold)
