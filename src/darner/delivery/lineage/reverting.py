"""Offers a person the revert of a fix that caused an error. No model has a part in it.

It is a run of its own, on an issue of its own, so it is approved, gated and followed as a fix is.
"""

from dataclasses import replace

from sqlalchemy import Connection, insert

from darner.delivery.watching.merges import repository_with, why_absent
from darner.delivery.watching.watches import change_watch, fix_of
from darner.git.merging import Conflict, lay_over
from darner.git.repository import Repository
from darner.issues.lookup import find_issue
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.projects import lock_project
from darner.projects.settings import settings_of
from darner.publishing.handover import Handover
from darner.publishing.outcomes import Skipped
from darner.records.diagnosis import Category, Confidence, Diagnosis
from darner.records.excerpts import some_of
from darner.records.lineage import Revert
from darner.records.patch import Patch
from darner.records.proof import (
    ChecksStatus,
    Proof,
    ProofReason,
    ProofStatus,
    RepositoryChecks,
    Verdict,
)
from darner.records.review import Review, ReviewVerdict
from darner.records.run import Fix, Result
from darner.records.skips import SkipCode
from darner.records.statuses import (
    Autonomy,
    Channel,
    IssueSource,
    IssueStatus,
    RunStatus,
    RunTrigger,
)
from darner.records.storing import from_document, to_document
from darner.runs.brief import Brief, rules_of, save_brief
from darner.runs.endings import finish_run
from darner.runs.lineages import tie_of
from darner.runs.starting import queue_run
from darner.store.columns import new_id
from darner.store.database import AnyRow
from darner.store.tables.issues import issues
from darner.store.tables.runs import run_results, runs


def prepare_revert(instance: Instance, link: Link, fix_id: str) -> bool:
    """Whether that queued a run. A fix gets one, and none once someone has reverted it."""
    with instance.database.read() as connection:
        fix, settings = fix_of(connection, fix_id), settings_of(connection, link.project_id)
    if fix is None or fix.revert_id or fix.repository != link.repository_key:
        return False
    repository = repository_with(instance, link, [fix.merge_commit])
    tip = repository.tip(link.production_branch)
    if tip is None or settings.autonomy is Autonomy.DIAGNOSE_ONLY:
        return False
    if why_absent(repository, fix, tip):
        return False
    patch = _laid(from_document(fix.patch, Patch).reversed(), repository, tip)
    with instance.database.write() as connection:
        lock_project(connection, link.project_id)
        if (fix := fix_of(connection, fix_id)) is None or fix.revert_id:
            return False
        if (revert := _revert_of(connection, fix)) is None:
            return False
        run_id = _queue(connection, fix, instance.now())
        change_watch(connection, fix_id, revert_id=run_id)
        if isinstance(patch, Skipped):
            why = {"pull_request_skipped": patch.code, "failure_detail": patch.detail}
            finish_run(connection, runs.c.id == run_id, RunStatus.COMPLETED, instance.now(), **why)
            return False
        rules = rules_of(settings, public=False)
        brief = Brief(repository=link.identity, base=tip, rules=rules, reverts=revert)
        save_brief(connection, run_id, brief)
        result = Result(diagnosis=_diagnosis(revert), fix=Fix(patch))
        saved = {"run_id": run_id, "result": to_document(result), "base_sha": tip}
        connection.execute(insert(run_results).values(saved))
    return True


def as_unproven(result: Result) -> Result:
    """Publishing takes a proof and a review, and a revert has had neither."""
    proof = Proof(ProofStatus.UNPROVEN, ProofReason.NO_TEST)
    verdict = Verdict(proof, RepositoryChecks(ChecksStatus.NOT_RUN))
    return replace(result, verdict=verdict, review=Review(ReviewVerdict.ERROR, 0))


def revert_on_tip(handover: Handover, repository: Repository) -> Handover | Skipped:
    """A revert has no proof to repeat."""
    tip = repository.tip(handover.production_branch) or handover.base
    patch = _laid(handover.fix.patch, repository, tip)
    return patch if isinstance(patch, Skipped) else replace(handover, base=tip, fix=Fix(patch))


def _laid(patch: Patch, repository: Repository, tip: str) -> Patch | Skipped:
    laid = lay_over(patch, repository.tree(tip))
    if isinstance(laid, Conflict):
        return Skipped.of(SkipCode.REVERT_CONFLICTS, f"It conflicts in {some_of(laid.paths)}.")
    return laid or Skipped.of(SkipCode.NO_PATCH, "The fix has been reverted already.")


def _revert_of(connection: Connection, fix: AnyRow) -> Revert | None:
    tie = tie_of(connection, fix.remedy_id)
    if tie is None or tie.evidence is None:
        return None
    deployed, files = tie.evidence["commit_sha"], tuple(tie.evidence["files"])
    return Revert(fix.number, fix.merge_commit, deployed, files, fix.remedy_id)


def _title(number: int) -> str:
    return f"Revert pull request {number}, which a new error was traced to"


def _diagnosis(revert: Revert) -> Diagnosis:
    summary = f"A new error began with the deployment of pull request {revert.number}."
    cause = (
        f"The deployment of {revert.deployed[:12]} shipped that fix alone, and the error is raised "
        f"in code that it changed. Run {revert.traced_by} has the evidence, and works on a cure."
    )
    return Diagnosis(_title(revert.number), summary, cause, (), Confidence.MEDIUM, Category.BUG)


def _queue(connection: Connection, fix: AnyRow, now: float) -> str:
    issue_id, title = new_id(), _title(fix.number)
    connection.execute(
        insert(issues).values(
            id=issue_id,
            project_id=fix.project_id,
            resource_id=fix.resource_id,
            environment=find_issue(connection, fix.issue_id).environment,
            source=IssueSource.REPORT,
            channel=Channel.REVERT,
            exception=False,
            public=False,
            title=title,
            status=IssueStatus.OPEN,
            event_count=0,
            first_seen_at=now,
            last_seen_at=now,
            url=fix.opened["url"],
        )
    )
    run_id = queue_run(
        connection,
        now,
        project_id=fix.project_id,
        issue_id=issue_id,
        resource_id=fix.resource_id,
        trigger=RunTrigger.REVERT,
        autonomy=Autonomy.OPEN_PR,
        public=False,
        title=title,
    )
    assert run_id
    return run_id
