"""Reads a merged fix in the repository, whoever changed it on its way there."""

from collections.abc import Iterable

from darner.fixing.outline import enclosing, outline
from darner.git.diffs import patch_between
from darner.git.landed import commit_before, is_reverted
from darner.git.repository import Repository
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.mirrors import fetch_repository, mirror_of, mirrored, remote_for
from darner.proof.parts import split
from darner.proof.views import Json
from darner.records.lineage import DeployWait
from darner.records.patch import Change, Patch
from darner.records.problem import Problem
from darner.records.storing import from_document, to_document
from darner.store.database import AnyRow

_MAX_FILES = 1000


def repository_with(instance: Instance, link: Link, commits: Iterable[str | None]) -> Repository:
    """It is fetched only if darner's copy lacks one of these."""
    copy = mirrored(instance, link)
    has_all = copy and all(copy.find_commit(commit) for commit in commits if commit)
    return copy if copy and has_all else fetch_repository(instance, link)


def read_merge(instance: Instance, link: Link, fix: AnyRow) -> Json:
    """The columns that say what the merge changed. Raises Problem when it can't be read."""
    merge, repository = fix.merge_commit, repository_with(instance, link, [fix.merge_commit])
    if not (merge and repository.find_commit(merge)):
        raise Problem("The repository lacks the merge's commit.", "Push it again.")
    if not repository.find_commit(fix.head):
        mirror_of(instance, link).fetch_commit(remote_for(instance, link), fix.head)
    base = commit_before(repository, merge, [*fix.opened["commits"], fix.head]) or merge
    tree = repository.tree(base)
    patch = patch_between(repository, tree, repository.tree(merge), _MAX_FILES) or Patch()
    changed = {change.path: functions_in(change) for change in split(patch, tree).source}
    return {"base_commit": base, "changed": changed, "patch": to_document(patch)}


def functions_in(change: Change) -> list[str]:
    """Those that hold a changed line, before the change or after it."""
    sides = (change.before, change.removed_lines), (change.after, change.added_lines)
    around = (
        definition
        for content, lines in sides
        for number, _ in lines
        for definition in enclosing(outline(change.path, content or b""), number)
    )
    return sorted({definition.name for definition in around if not definition.is_class})


def why_absent(repository: Repository, fix: AnyRow, commit: str) -> DeployWait | None:
    """None when the commit has the fix. A revert may keep its tests, so they are not asked."""
    if not repository.holds(commit, fix.merge_commit):
        return DeployWait.AWAITING_DEPLOY
    patch = from_document(fix.patch, Patch)
    source = patch.only(lambda change: change.path in fix.changed) or patch
    reverted = is_reverted(repository, fix.merge_commit, source, commit)
    return DeployWait.REVERTED if reverted else None
