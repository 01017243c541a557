"""Before a model is paid: ties a run to the fix that it follows up, or has it wait."""

from typing import Any

from sqlalchemy import Connection, select

from darner.delivery.handover.trouble import through
from darner.delivery.lineage.remedies import Step, remedy_for, step_for
from darner.delivery.lineage.reverting import prepare_revert
from darner.delivery.lineage.suspects import Suspect, suspect_of
from darner.delivery.lineage.waits import READ_AGAIN
from darner.delivery.watching.checking import watch_fixes
from darner.delivery.watching.watches import all_fixes, change_watch, fix_of, seen_after
from darner.issues.lookup import IssueRow, find_issue
from darner.projects.links import Link
from darner.projects.projects import lock_project
from darner.records.lineage import SETTLING, WATCHED_FOR, Evidence, Outcome, Relation, Untraced
from darner.records.skips import SkipCode
from darner.records.statuses import IssueSource
from darner.records.storing import to_document
from darner.records.times import DAY
from darner.runs.claim import Claim, Wait
from darner.runs.eligibility import AUTOMATIC
from darner.runs.endings import Ending
from darner.runs.lineages import tie_of
from darner.runs.outcomes import opened_since
from darner.store.database import AnyRow, upsert
from darner.store.tables.lineage import lineage_runs, lineages, watches
from darner.store.tables.runs import runs

_UNSETTLED = "A deploy was settling when the error was first seen."


def link_run(claim: Claim, link: Link) -> None:
    """Raises the Ending of a run that waits. It can be repeated."""
    instance, run = claim.instance, claim.run
    watch_fixes(instance, watches.c.resource_id == run.resource_id)
    with instance.database.read() as connection:
        issue = find_issue(connection, run.issue_id)
        if issue.source != IssueSource.RUNTIME:
            return
        failed, earlier = _failed_fix(connection, link, issue), _earlier_tie(connection, issue)
    is_new = not (failed or earlier or opened_since(issue))
    suspect = through(claim, lambda: suspect_of(instance, link, issue)) if is_new else None
    if not (failed or earlier or suspect):
        return
    ending = None
    with instance.database.write() as connection:
        lock_project(connection, run.project_id)
        claim.check(connection)
        if suspect:
            ending = _follow_suspect(connection, claim, suspect, issue)
        elif failed and issue.public:
            _show(connection, run.id, failed, Evidence(untraced=Untraced.PUBLIC_SOURCE))
        elif failed:
            _join(connection, run.id, failed.run_id, Relation.RECURRENCE)
        elif earlier:
            ending = _follow_earlier(connection, claim, earlier, issue)
        tie = tie_of(connection, run.id)
    is_traced = tie and tie.relation == Relation.REGRESSION
    if tie and is_traced and through(claim, lambda: prepare_revert(instance, link, tie.parent_id)):
        # A project works on one run at a time, and the revert is the quicker cure.
        raise Wait(None)
    if ending:
        raise ending


def _failed_fix(connection: Connection, link: Link, issue: IssueRow) -> AnyRow | None:
    """The issue's latest live fix, if the error came back, or stayed, while that was watched."""
    own = all_fixes().where(runs.c.issue_id == issue.id, watches.c.deployed_at.is_not(None))
    fix = connection.execute(own.order_by(watches.c.deployed_at.desc())).first()
    if fix is None or fix.repository != link.repository_key:
        return None
    back_at = seen_after(connection, issue, settled_at := fix.deployed_at + SETTLING)
    in_time = back_at and max(back_at, opened_since(issue) or 0) <= settled_at + WATCHED_FOR
    return fix if in_time else None


def _earlier_tie(connection: Connection, issue: IssueRow) -> AnyRow | None:
    """The latest by which the issue joined a lineage since it last reopened."""
    joined = select(lineage_runs).join(runs).where(lineage_runs.c.lineage_id.is_not(None))
    own = joined.where(runs.c.issue_id == issue.id, runs.c.created_at >= (opened_since(issue) or 0))
    return connection.execute(own.order_by(runs.c.created_at.desc())).first()


def _follow_suspect(
    connection: Connection, claim: Claim, suspect: Suspect, issue: IssueRow
) -> Ending | None:
    run, fix, now = claim.run, suspect.fix, claim.instance.now()
    if suspect.evidence.untraced:
        ask_at = suspect.ask_at if run.trigger in AUTOMATIC else None
        _show(connection, run.id, fix, suspect.evidence, next_check_at=ask_at)
        return Ending.skipping(SkipCode.LINEAGE_WAITING, _UNSETTLED) if ask_at else None
    if (current := fix_of(connection, fix.run_id)) and current.regressed_at is None:
        blamed = {"outcome": Outcome.REGRESSED, "regressed_at": now, "remedy_id": run.id}
        change_watch(connection, fix.run_id, **blamed)
    return _follow_cause(connection, claim, fix.run_id, to_document(suspect.evidence), issue)


def _follow_earlier(
    connection: Connection, claim: Claim, earlier: AnyRow, issue: IssueRow
) -> Ending | None:
    if earlier.relation == Relation.REGRESSION:
        return _follow_cause(connection, claim, earlier.parent_id, earlier.evidence, issue)
    _join(connection, claim.run.id, earlier.parent_id or earlier.run_id, earlier.relation)
    return None


def _follow_cause(
    connection: Connection, claim: Claim, fix_id: str, evidence: Any, issue: IssueRow
) -> Ending | None:
    run, now = claim.run, claim.instance.now()
    remedy = remedy_for(connection, fix_id, issue, now)
    step = step_for(remedy, issue.last_seen_at, now)
    if step is Step.FOLLOW_REMEDY and remedy and remedy.run_id:
        _join(connection, run.id, remedy.run_id, Relation.RECURRENCE)
        return None
    waits: dict[str, Any] = {}
    ending = None
    if remedy and run.trigger in AUTOMATIC and step is Step.WAIT:
        waits = {"next_check_at": now + READ_AGAIN}
        detail = "Another error of the same fix is being mended, which may mend this one too."
        ending = Ending.skipping(SkipCode.LINEAGE_WAITING, detail)
    elif remedy and run.trigger in AUTOMATIC and step is Step.COVERED:
        waits = {"next_check_at": now + DAY, "covered_by": remedy.run_id}
        ending = Ending.skipping(SkipCode.LINEAGE_COVERED)
    _join(connection, run.id, fix_id, Relation.REGRESSION, evidence=evidence, **waits)
    return ending


def _join(
    connection: Connection, run_id: str, parent_id: str, relation: str | None, **more: Any
) -> None:
    """A parent that is in no lineage becomes the root of one."""
    parent = tie_of(connection, parent_id)
    if parent and parent.lineage_id:
        place = {"lineage_id": parent.lineage_id, "depth": parent.depth + 1}
    elif fix := fix_of(connection, parent_id):
        root = {"id": parent_id, "project_id": fix.project_id, "repository": fix.repository}
        connection.execute(upsert(connection, lineages).values(root).on_conflict_do_nothing())
        _tie(connection, parent_id, lineage_id=parent_id)
        place = {"lineage_id": parent_id, "depth": 1}
    else:
        return
    _tie(connection, run_id, parent_id=parent_id, relation=relation, **place, **more)


def _show(connection: Connection, run_id: str, fix: AnyRow, why: Evidence, **more: Any) -> None:
    _tie(connection, run_id, parent_id=fix.run_id, evidence=to_document(why), **more)


def _tie(connection: Connection, run_id: str, **columns: Any) -> None:
    """In place of any that the run had."""
    connection.execute(lineage_runs.delete().filter_by(run_id=run_id))
    connection.execute(lineage_runs.insert().values(run_id=run_id, **columns))
