"""Makes a failed build into a task, with what changed since it last passed."""

from dataclasses import replace

from darner.fixing.hiding import with_source_hidden
from darner.fixing.shelf import Shelf
from darner.git.diffs import paths_between, write_diff
from darner.git.program import git
from darner.git.repository import Repository
from darner.policy.files.kinds import LOCK_FILES, is_documentation
from darner.policy.patches.renames import renames_behind
from darner.records.build import FailedBuild
from darner.records.excerpts import excerpt, one_line, some_of
from darner.records.patch import Change, Patch
from darner.records.task import Place, Task
from darner.records.tree import Tree
from darner.redaction.redactor import Redactor

_MAX_COMMITS, _MAX_PATHS, _MAX_DIFFS = 10, 500, 20
_DIFF_CHARACTERS, _FILE_CHARACTERS = 9000, 3000


def describe_build(
    name: str, build: FailedBuild, repository: Repository, redactor: Redactor
) -> Task:
    """`name` is what failed. The build's error is placed, and the repository has its commit."""
    commit, good, error = build.commit or "", build.last_good, build.error
    if good and not (good != commit and repository.holds(commit, good)):
        good = None
    build = replace(build, last_good=good)
    if start := good or repository.find_commit(f"{commit}^"):
        build = _with_changes(build, repository, start, commit, redactor)
    first = f"The first error is {error}" if error else "No error in its log is of a known form."
    places = (Place(error.path, error.line),) if error and error.path else ()
    return Task(
        "build", text=f"{name} failed at {commit[:10]}.\n{first}", places=places, build=build
    )


def _with_changes(
    build: FailedBuild, repository: Repository, start: str, end: str, redactor: Redactor
) -> FailedBuild:
    culprit = build.error.path if build.error else None
    paths = paths_between(repository, start, end)
    paths = sorted(paths, key=lambda path: (path != culprit, is_documentation(path)))[:_MAX_PATHS]
    listing = ["log", f"--max-count={_MAX_COMMITS}", "--no-show-signature", "--format=%h %s"]
    commits = git(repository.folder, *listing, f"{start}..{end}", "--").decode(errors="replace")
    parts = [one_line(redactor.text(line), 120) for line in commits.splitlines()]
    old, new, room, shown = repository.tree(start), repository.tree(end), _DIFF_CHARACTERS, set()
    changes = [*filter(None, (_change(path, old, new, redactor) for path in paths[:_MAX_DIFFS]))]
    for change in changes:
        if room > 0 and (diff := _diff(change)):
            parts.append(diff)
            room -= len(diff)
            shown.add(change.path)
    if rest := [path for path in paths if path not in shown]:
        parts.append(redactor.text(f"Also changed: {some_of(rest, 30)}"))
    renames = renames_behind(build.error, changes)
    return replace(build, changes="\n".join(parts), changed=tuple(paths), renames=renames)


def _change(path: str, old: Tree, new: Tree, redactor: Redactor) -> Change | None:
    """None for a file that a model may not read, or has no use for."""
    holders = [tree for tree in (old, new) if path in tree.paths]
    if path in LOCK_FILES or not all(Shelf(tree, str).can_read(path) for tree in holders):
        return None
    before, after = (tree.read(path) if path in tree.paths else None for tree in (old, new))
    return with_source_hidden(Change(path, before, after), redactor.source)


def _diff(change: Change) -> str:
    diff = write_diff(Patch.of([change]))
    return excerpt(diff[max(diff.find("--- "), 0) :], _FILE_CHARACTERS, head=1)
