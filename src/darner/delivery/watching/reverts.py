"""What follows when a merged fix is taken out again, by darner's revert or by anyone's."""

from dataclasses import replace
from functools import partial

from sqlalchemy import select

from darner.delivery.watching.merges import why_absent
from darner.delivery.watching.rules import counts, deployed_at, versions
from darner.delivery.watching.watches import all_fixes, deployments_for
from darner.git.repository import Repository
from darner.issues.lookup import IssueRow, find_issue
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.mirrors import mirrored
from darner.projects.projects import lock_project
from darner.publishing.handover import Handover
from darner.records.deployment import Deployment
from darner.records.holds import HoldCode, hold
from darner.records.lineage import SETTLING, DeployWait, Relation
from darner.records.statuses import IssueStatus
from darner.runs.outcomes import Reason, opened_since, resolve_as_of
from darner.runs.site import Site
from darner.store.database import AnyRow
from darner.store.tables.lineage import lineage_runs, watches
from darner.store.tables.runs import runs


def held_after_revert(site: Site, handover: Handover, repository: Repository) -> Handover:
    """A revert brings its error back, and the next fix may be the very one that was reverted."""
    own = all_fixes().where(runs.c.issue_id == site.claim.run.issue_id)
    with site.claim.instance.database.read() as connection:
        merged = connection.execute(own.where(watches.c.patch.is_not(None))).all()
    here = (fix for fix in merged if site.link and fix.repository == site.link.repository_key)
    if not any(why_absent(repository, fix, handover.base) for fix in here):
        return handover
    holds = (*handover.fix.holds, hold(HoldCode.EARLIER_FIX_REVERTED))
    return replace(handover, fix=replace(handover.fix, holds=holds))


def resolve_traced(instance: Instance, fix: AnyRow) -> float | None:
    """Resolves the errors that the fix caused, once its revert is live. When to look again."""
    tied = select(runs.c.issue_id, runs.c.id).join(lineage_runs).order_by(runs.c.created_at)
    tied = tied.filter_by(parent_id=fix.run_id, relation=Relation.REGRESSION)
    with instance.database.read() as connection:
        latest_runs = dict(connection.execute(tied).all())
        traced = {run_id: find_issue(connection, one) for one, run_id in latest_runs.items()}
    now, waits = instance.now(), []
    for run_id, issue in traced.items():
        if issue.status == IssueStatus.RESOLVED or not (since := _out_since(instance, fix, issue)):
            continue
        if now < (settled_at := since + SETTLING):
            waits.append(settled_at)
        elif (opened_since(issue) or 0) <= settled_at:
            with instance.database.write() as connection:
                lock_project(connection, fix.project_id)
                resolve_as_of(connection, run_id, settled_at, Reason.CAUSE_REVERTED, now)
    return min(waits, default=None)


def _out_since(instance: Instance, fix: AnyRow, issue: IssueRow) -> float | None:
    """A rollback is no revert: the next deploy would bring the fix back."""
    with instance.database.read() as connection:
        link, reported = link_of(connection, fix.project_id), deployments_for(connection, issue)
    if not (link and (repository := mirrored(instance, link))):
        return None
    live, reverts = versions(reported, link.id), partial(_reverts, repository, fix)
    if not (live and counts(live[0], link.id) and reverts(live[0])):
        return None
    return deployed_at(live, link.id, reverts, fix.merged_at)


def _reverts(repository: Repository, fix: AnyRow, one: Deployment) -> bool:
    return why_absent(repository, fix, one.commit_sha or "") is DeployWait.REVERTED
