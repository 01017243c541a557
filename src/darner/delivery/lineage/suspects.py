"""Lays a new issue against the recent fixes of its resource."""

from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection, or_

from darner.delivery.lineage.tracing import Served, Unsettled, is_alone, overlap_of, served
from darner.delivery.watching.merges import repository_with
from darner.delivery.watching.rules import counts
from darner.delivery.watching.watches import all_fixes, deployments_for, seen_after
from darner.errors.mapping import map_error
from darner.git.diffs import paths_between
from darner.git.repository import Repository
from darner.issues.events.samples import sampled_events
from darner.issues.lookup import IssueRow
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.resources import resources_of
from darner.records.lineage import SETTLING, WATCHED_FOR, Evidence, Untraced
from darner.store.database import AnyRow
from darner.store.tables.lineage import watches
from darner.store.tables.pull_requests import pull_requests
from darner.store.tables.runs import runs

_MOST_FIXES = 50


@dataclass(frozen=True)
class Suspect:
    """With `ask_at`, a deploy has yet to settle, and may still tie the error to this fix."""

    fix: AnyRow
    evidence: Evidence
    ask_at: float | None = None


def suspect_of(instance: Instance, link: Link, issue: IssueRow) -> Suspect | None:
    """The fix that the issue is traced to, or else the latest one that shares code with it."""
    with instance.database.read() as connection:
        if not (fixes := _recent_fixes(connection, link, issue)):
            return None
        event = next(iter(sampled_events(connection, issue.id)), None)
        roots = {one.id: one.root for one in resources_of(connection, issue.project_id)}
        serving = serving_of(connection, link, issue, instance.now())
    repository = repository_with(instance, link, [fixes[0].merge_commit])
    if not (event and repository.find_commit(fixes[0].merge_commit)):
        return None
    error = map_error(event, repository.tree(fixes[0].merge_commit))
    suspects = []
    for fix in fixes:
        if (overlap := overlap_of(event, error, fix.changed)) is None:
            continue
        evidence = Evidence(files=overlap.files, functions=overlap.functions)
        if isinstance(serving, Served):
            one, time = serving.deployment, serving.occurred_at
            evidence = replace(
                evidence, deployment_id=one.id, commit_sha=one.commit_sha, occurred_at=time
            )
        why, ask_at = None, None
        if issue.public:
            why = Untraced.PUBLIC_SOURCE
        elif not overlap.at_culprit:
            why = Untraced.RAISED_ELSEWHERE
        elif isinstance(serving, Unsettled):
            why, ask_at = Untraced.NOT_SERVING, serving.ask_at
        else:
            why = _why_untraced(repository, fix, serving, link, roots)
        suspects.append(Suspect(fix, replace(evidence, untraced=why), ask_at))
    return min(
        suspects, key=lambda one: (bool(one.evidence.untraced), not one.ask_at), default=None
    )


def serving_of(
    connection: Connection, link: Link, issue: IssueRow, now: float
) -> Served | Unsettled | None:
    reported, first_seen_at = deployments_for(connection, issue), issue.first_seen_at
    # A deploy is often reported only at its end, and a forge is heard only at the next poll.
    unfound = all_fixes().where(watches.c.resource_id == issue.resource_id)
    unfound = unfound.where(watches.c.deployed_at.is_(None)).limit(1)
    if reported and now < first_seen_at + SETTLING and connection.scalar(unfound):
        return Unsettled(first_seen_at + SETTLING)
    first = next(iter(sampled_events(connection, issue.id)), None)
    later = partial(seen_after, connection, issue)
    return served(reported, link.id, first_seen_at, first.release if first else None, later, now)


def _recent_fixes(connection: Connection, link: Link, issue: IssueRow) -> list[AnyRow]:
    """The latest first."""
    watch, oldest = watches.c, issue.first_seen_at - SETTLING - WATCHED_FOR
    recent = all_fixes().where(
        watch.resource_id == issue.resource_id,
        runs.c.issue_id != issue.id,
        pull_requests.c.repository == link.repository_key,
        watch.changed.is_not(None),
        watch.merged_at <= issue.first_seen_at,
        or_(watch.deployed_at >= oldest, watch.merged_at >= oldest),
    )
    return list(connection.execute(recent.order_by(watch.merged_at.desc()).limit(_MOST_FIXES)))


def _why_untraced(
    repository: Repository, fix: AnyRow, serving: Served | None, link: Link, roots: dict[str, str]
) -> Untraced | None:
    commit = serving.deployment.commit_sha if serving else None
    is_served = serving and counts(serving.deployment, link.id) and fix.deployed_at is not None
    if not (serving and is_served and commit and repository.holds(commit, fix.merge_commit)):
        return Untraced.NOT_SERVING
    replaced = serving.replaced
    if not (replaced and counts(replaced, link.id) and replaced.commit_sha):
        return Untraced.NOT_ALONE
    if not repository.holds(fix.base_commit, replaced.commit_sha):
        return Untraced.NOT_ALONE
    spans = (replaced.commit_sha, fix.base_commit), (fix.merge_commit, commit)
    others = [path for span in spans for path in paths_between(repository, *span)]
    return (
        None
        if is_alone(others, fix.resource_id, {fix.resource_id: ""} | roots)
        else Untraced.NOT_ALONE
    )
