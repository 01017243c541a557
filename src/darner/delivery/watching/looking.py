"""Looks for a merged fix in the live deployment."""

import logging
from collections.abc import Sequence
from typing import Any

from darner.delivery.watching.merges import read_merge, repository_with, why_absent
from darner.delivery.watching.rules import (
    counts,
    deployed_at,
    live_at,
    pause_after,
    versions,
    wait_for,
)
from darner.delivery.watching.watches import change_watch, deployments_for, fix_of
from darner.issues.lookup import find_issue
from darner.issues.milestones import Mark, mark_run
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.secrets import redactor_for
from darner.records.deployment import Deployment, DeploymentStatus
from darner.records.lineage import DeployWait
from darner.records.problem import Problem
from darner.runs.outcomes import Kind, count_pull
from darner.store.database import AnyRow
from darner.store.tables.lineage import watches

_log = logging.getLogger(__name__)


def look_for(instance: Instance, fix: AnyRow) -> float | None:
    """When to look again. None leaves that to the next deployment."""
    with instance.database.read() as connection:
        link = link_of(connection, fix.project_id)
        reported = deployments_for(connection, find_issue(connection, fix.issue_id))
    if link is None or link.repository_key != fix.repository:
        _save(instance, fix, waiting=DeployWait.REPOSITORY_CHANGED)
        return None
    live = [one for one in reported if one.status is DeploymentStatus.LIVE]
    latest = max(live, key=live_at).id if live else None
    failures = fix.failures if fix.deployment_id == latest else 0
    if pause_after(failures) is None:
        return None
    try:
        found = _look(instance, fix, link, versions(live, link.id))
    except Problem as problem:
        if not failures:
            said = redactor_for(instance, fix.project_id).text(str(problem))
            _log.warning("Cannot read the merge of run %s: %s", fix.run_id, said)
        pause = pause_after(failures + 1)
        waiting = DeployWait.REPOSITORY_UNREADABLE if pause else DeployWait.ATTEMPTS_EXHAUSTED
        _save(instance, fix, waiting=waiting, deployment_id=latest, failures=failures + 1)
        return pause and instance.now() + pause
    _save(instance, fix, deployment_id=latest, failures=0, **found)
    return None


def _look(
    instance: Instance, fix: AnyRow, link: Link, live: Sequence[Deployment]
) -> dict[str, Any]:
    if fix.patch is None:
        merged = read_merge(instance, link, fix)
        with instance.database.write() as connection:
            change_watch(connection, fix.run_id, **merged)
            fix = fix_of(connection, fix.run_id) or fix
    waiting = wait_for(live[0] if live else None, link.id)
    if not (live and counts(live[0], link.id)):
        return {"waiting": waiting}
    repository = repository_with(instance, link, [fix.merge_commit, live[0].commit_sha])

    def absent(one: Deployment) -> DeployWait | None:
        return why_absent(repository, fix, one.commit_sha or "")

    if why := absent(live[0]):
        return {"waiting": why if why is DeployWait.REVERTED else waiting}
    since = deployed_at(live, link.id, lambda one: not absent(one), fix.merged_at)
    if fix.deployed_at is not None and since <= fix.deployed_at:
        return {"waiting": DeployWait.SETTLING}
    return {"waiting": DeployWait.SETTLING, "deployed_at": since, "found_at": instance.now()}


def _save(instance: Instance, fix: AnyRow, **columns: Any) -> None:
    """Unless another look has found it meanwhile."""
    unchanged = watches.update().filter_by(run_id=fix.run_id, deployed_at=fix.deployed_at)
    with instance.database.write() as connection:
        if connection.execute(unchanged.values(columns)).rowcount and "found_at" in columns:
            count_pull(connection, fix.run_id, Kind.LIVE, columns["found_at"])
            mark_run(connection, fix.run_id, Mark.FIX_LIVE, columns["found_at"])
