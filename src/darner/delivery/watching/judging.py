"""Once a fix is live: resolves its issue, or follows it up when the error is still there."""

from sqlalchemy import Connection, exists, select

from darner.delivery.watching.merges import why_absent
from darner.delivery.watching.rules import counts, later_outcome, live_at, outcome_of, versions
from darner.delivery.watching.watches import change_watch, deployments_for, fix_of, seen_after
from darner.issues.lookup import find_issue
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.mirrors import mirrored
from darner.projects.projects import lock_project
from darner.records.lineage import SETTLING, WATCHED_FOR, DeployWait, Outcome
from darner.records.statuses import IssueSource
from darner.runs.outcomes import Reason, resolve_as_of
from darner.runs.starting import start_follow_up
from darner.store.database import AnyRow
from darner.store.tables.runs import runs


def judge(instance: Instance, fix: AnyRow) -> float | None:
    """When to judge again, unless the error comes back sooner."""
    now, settled_at = instance.now(), float(fix.deployed_at + SETTLING)
    end = settled_at + WATCHED_FOR
    had_the_fix = was_serving(instance, fix)
    with instance.database.write() as connection:
        lock_project(connection, fix.project_id)
        if (current := fix_of(connection, fix.run_id)) is None:
            return None
        issue = find_issue(connection, current.issue_id, lock=True)
        back_at = seen_after(connection, issue, settled_at)
        to_blame = had_the_fix and not issue.public
        outcome = outcome_of(settled_at, fix.found_at, back_at, now, to_blame=to_blame)
        if outcome is Outcome.EFFECTIVE and current.waiting not in (None, DeployWait.SETTLING):
            # It was rolled back, so the quiet is not its doing.
            outcome = None
        reached = later_outcome(current.outcome, outcome)
        change_watch(connection, fix.run_id, outcome=reached, came_back=back_at is not None)
        if now < settled_at:
            return settled_at
        if current.waiting == DeployWait.SETTLING:
            change_watch(connection, fix.run_id, waiting=None)
            if issue.source != IssueSource.REPORT:
                resolve_as_of(connection, fix.run_id, settled_at, Reason.FIX_LIVE, now)
        if outcome in (Outcome.INEFFECTIVE, Outcome.INCONCLUSIVE):
            again = _follow_up(connection, current, max(settled_at, fix.found_at), now)
            return again if now < end else None
    return end if now < end else None


def _follow_up(connection: Connection, fix: AnyRow, since: float, now: float) -> float | None:
    """The event that reopened the issue may have started the run already."""
    has_run = exists().where(runs.c.issue_id == fix.issue_id, runs.c.created_at >= since)
    if connection.scalar(select(has_run)):
        return None
    return start_follow_up(connection, fix.project_id, fix.issue_id, now)


def was_serving(instance: Instance, fix: AnyRow) -> bool:
    """False when the error came back under a deployment that is known to lack the fix."""
    with instance.database.read() as connection:
        link, issue = link_of(connection, fix.project_id), find_issue(connection, fix.issue_id)
        back_at = seen_after(connection, issue, fix.deployed_at + SETTLING)
        if link is None or back_at is None:
            return True
        live = versions(deployments_for(connection, issue), link.id)
    serving = next((one for one in live if live_at(one) <= back_at), None)
    repository = mirrored(instance, link)
    if not (serving and serving.commit_sha and counts(serving, link.id) and repository):
        return True
    return not why_absent(repository, fix, serving.commit_sha)
