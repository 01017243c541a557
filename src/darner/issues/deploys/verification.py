"""Checks what a deploy report claims against darner's own copy of the repository."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from sqlalchemy import select, update

from darner.git.deployed import folder_id
from darner.git.repository import Repository
from darner.issues.deploys.deployments import newest_deployments, wake_watches
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.mirrors import fetch_repository
from darner.records.deployment import Deployment, Doubt, Verification
from darner.records.problem import Problem
from darner.records.times import DAY, HOUR
from darner.store.tables.deployments import deployments
from darner.store.tables.projects import resources

FIRST_RETRY = 30
# After this, only a run that needs the deployment, or a new report, checks it again.
_RETRIED_FOR = 7 * DAY
# Doubts that a later look at the repository can lift.
PASSING = (Doubt.PENDING, Doubt.NO_REPOSITORY, Doubt.NOT_ON_PRODUCTION_BRANCH)
_FINDINGS = ("verification", "doubt", "link_id", "code_tree", "verified_at", "verify_at")


def doubt_at_sight(commit_sha: str | None, dirty: bool) -> Doubt:
    """`PENDING` when only the repository can tell."""
    if not commit_sha:
        return Doubt.NO_COMMIT
    return Doubt.UNCOMMITTED_CHANGES if dirty else Doubt.PENDING


def verify_deployments(instance: Instance) -> None:
    """Periodic: tries again those whose repository could not be reached."""
    with instance.database.read() as connection:
        due = newest_deployments(connection, deployments.c.verify_at <= instance.now(), limit=50)
    for project_id in {one.project_id for one in due}:
        fetch_and_verify(instance, [one for one in due if one.project_id == project_id])


def fetch_and_verify(instance: Instance, reported: Sequence[Deployment]) -> None:
    """They are of one project."""
    with instance.database.read() as connection:
        link = link_of(connection, reported[0].project_id)
    if not link:
        for one in reported:
            _save(instance, _doubted(one, Doubt.NO_REPOSITORY, None))
        return
    try:
        repository = fetch_repository(instance, link)
    except Problem:
        for one in reported:
            later = _next_try(one, instance.now())
            _save(instance, replace(_doubted(one, Doubt.PENDING, None), verify_at=later))
        return
    for one in reported:
        verify(instance, one, link, repository)


def verify(instance: Instance, one: Deployment, link: Link, repository: Repository) -> Deployment:
    """Saves what it finds in a repository that was just fetched."""
    with instance.database.read() as connection:
        root = connection.scalar(select(resources.c.root).filter_by(id=one.resource_id))
    if doubt := _doubt(one, root or link.root_directory, link.production_branch, repository):
        checked = _doubted(one, doubt, link.id)
    else:
        has_files = one.files_tree or one.forge_id
        checked = replace(
            one,
            verification=Verification.FILES if has_files else Verification.REPOSITORY,
            doubt=None,
            link_id=link.id,
            code_tree=folder_id(repository, one.commit_sha or "", root or link.root_directory),
            verified_at=instance.now(),
            verify_at=None,
        )
    _save(instance, checked)
    return checked


def _doubt(one: Deployment, root: str, branch: str, repository: Repository) -> Doubt | None:
    commit, head = one.commit_sha or "", repository.tip(branch)
    # git would also take a branch or tag whose name looks like a commit's.
    if not head or repository.find_commit(commit) != commit or not repository.holds(head, commit):
        return Doubt.NOT_ON_PRODUCTION_BRANCH
    if not one.files_tree:
        return None
    if not PurePosixPath(root).is_relative_to(one.files_root or ""):
        return Doubt.FILES_ELSEWHERE
    same = folder_id(repository, commit, one.files_root or "") == one.files_tree
    return None if same else Doubt.FILES_DIFFER


def _doubted(one: Deployment, doubt: Doubt, link_id: str | None) -> Deployment:
    return replace(
        one,
        verification=Verification.NONE,
        doubt=doubt,
        link_id=link_id,
        code_tree=None,
        verified_at=None,
        verify_at=None,
    )


def _next_try(one: Deployment, now: float) -> float | None:
    age = now - one.started_at
    return now + min(max(age, FIRST_RETRY), HOUR) if age < _RETRIED_FOR else None


def _save(instance: Instance, checked: Deployment) -> None:
    """Unless a later report has added files, which this check did not see."""
    same_claim = update(deployments).filter_by(id=checked.id, files_tree=checked.files_tree)
    with instance.database.write() as connection:
        connection.execute(same_claim.values({name: getattr(checked, name) for name in _FINDINGS}))
        wake_watches(connection, checked.resource_id, instance.now())
