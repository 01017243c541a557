"""Patches to and from unified diffs."""

import os
import re
import tempfile
from functools import cache, lru_cache
from pathlib import Path

from darner.git.program import NO_USER_SETTINGS, GitError, batch_contents, git
from darner.git.repository import Repository
from darner.git.saved_diffs import (
    REMAKE,
    as_written,
    lacks_context,
    outside_tree,
    prefix_depth,
    with_endings,
)
from darner.git.staging import Stage, stage
from darner.records.patch import Change, Patch, is_inside_tree
from darner.records.problem import Problem
from darner.records.tree import Mode, Tree, decode

_APPLY = ("apply", "--cached", "--whitespace=nowarn", "--no-ignore-whitespace")
_LIST_CHANGES = ("diff-index", "--cached", "--no-renames", "--ignore-submodules=none", "-z")
_SUBMODULE = "160000"


def read_diff(repository: Repository, commit: str, diff: bytes) -> Patch:
    """The patch that a unified diff makes to a commit. The repository is left as it was."""
    diff = as_written(diff)
    if not diff.strip():
        return Patch()
    with stage(repository.folder, commit, keep_objects=False) as staged:
        _apply(staged, diff, repository.tree(commit))
        listing = staged.git(*_LIST_CHANGES, commit).split(b"\0")
        rows = zip(listing[0::2], listing[1::2], strict=False)
        entries = {os.fsdecode(path): entry.decode()[1:].split()[:4] for entry, path in rows}
        blobs = _read_blobs(staged, entries)
    return Patch.of(_change(path, entry, blobs) for path, entry in entries.items())


def _apply(staged: Stage, diff: bytes, tree: Tree) -> None:
    command = [*_APPLY, f"-p{prefix_depth(diff)}"]
    if lacks_context(diff):
        command.append("--unidiff-zero")

    def refusal(content: bytes, *options: str) -> str | None:
        try:
            staged.git(*command, *options, stdin=content)
        except GitError as error:
            return error.said
        return None

    @cache
    def uses_crlf(path: str) -> bool:
        return path in tree.paths and tree.read(path).partition(b"\n")[0].endswith(b"\r")

    if (said := refusal(diff)) is None or refusal(with_endings(diff, uses_crlf)) is None:
        return
    if said.startswith(("No valid patches", "unrecognized input")):
        raise Problem("The patch is not a unified diff.", REMAKE)
    if said.startswith("invalid path "):
        raise outside_tree(said.removeprefix("invalid path ").strip("'"))
    if refusal(diff, "--reverse", "--check") is None:
        raise Problem("The patch is already in HEAD.", "Check out the commit before it.")
    raise Problem(f"The patch does not apply: {said}.", REMAKE)


def _read_blobs(staged: Stage, entries: dict[str, list[str]]) -> dict[str, bytes]:
    """Both versions of every changed file, by id, in one call."""
    for path, entry in entries.items():
        if _SUBMODULE in entry[:2]:
            raise Problem(f"The patch changes the submodule {path}.", "Leave submodules out of it.")
    ids = sorted({blob for entry in entries.values() for blob in entry[2:] if blob.strip("0")})
    printed = staged.git("cat-file", "--batch", stdin="\n".join(ids).encode())
    return dict(zip(ids, batch_contents(printed), strict=True))


def _change(path: str, entry: list[str], blobs: dict[str, bytes]) -> Change:
    old_mode, mode, old_blob, blob = entry
    if not is_inside_tree(path):
        raise outside_tree(path)
    modes = [Mode(found) for found in (mode, old_mode) if int(found)]
    return Change(path, blobs.get(old_blob), blobs.get(blob), modes[0], modes[-1])


def paths_between(repository: Repository, old: str, new: str) -> list[str]:
    """Each is a tree's id or a commit's."""
    compare = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new)
    return os.fsdecode(git(repository.folder, *compare)).split("\0")[:-1]


def lines_shown(repository: Repository, old: str, new: str, path: str) -> set[int]:
    """The lines of the new file that a forge's diff shows, and so takes a comment on."""
    compare = ("--literal-pathspecs", "diff-tree", "-r", "--find-renames", old, new)
    renames = git(repository.folder, *compare, "-z", "--name-status", "--diff-filter=R")
    names = os.fsdecode(renames).split("\0")
    former = dict(zip(names[2::3], names[1::3], strict=True)).get(path, path)
    diff = git(repository.folder, *compare, "--unified=3", "--", former, path)
    hunks = re.findall(rb"(?m)^@@ \S+ \+(\d+)(?:,(\d+))? @@", diff)
    return {int(start) + step for start, count in hunks for step in range(int(count or 1))}


def patch_between(repository: Repository, old: Tree, new: Tree, max_files: int) -> Patch | None:
    """The patch that turns one of its trees into another. None when more files differ."""
    paths = paths_between(repository, old.id, new.id)
    if len(paths) > max_files:
        return None

    def mode(tree: Tree, path: str) -> Mode:
        return tree.mode(path) if path in tree.paths else Mode.FILE

    before, after = (dict(t.read_many(p for p in paths if p in t.paths)) for t in (old, new))
    return Patch.of(
        Change(path, before.get(path), after.get(path), mode(new, path), mode(old, path))
        for path in paths
    )


@lru_cache(maxsize=32)
def write_diff(patch: Patch) -> str:
    """A patch as `git diff` prints it, whatever the user's git settings.

    The latest are kept, since a run's page asks again every few seconds.
    """
    if not patch:
        return ""
    undone = Patch.of(Change(c.path, None, c.before, c.old_mode) for c in patch)
    with tempfile.TemporaryDirectory(prefix="darner-") as scratch:
        folder, env = Path(scratch), NO_USER_SETTINGS
        git(folder, "init", "--quiet", "--bare", "--template=", env=env)
        git(folder, "fast-import", "--quiet", stdin=_as_commit(undone) + _as_commit(patch), env=env)
        return decode(git(folder, "diff-tree", "-r", "-p", "--no-renames", "x^", "x", env=env))


def _as_commit(patch: Patch) -> bytes:
    """For `git fast-import`: a commit on the branch `x` that has only these files."""
    rows = [b"commit refs/heads/x\ncommitter <> 0 +0000\ndata 0\ndeleteall\n"]
    for change in patch:
        if change.after is not None:
            quoted = b"".join(b"\\%03o" % byte for byte in os.fsencode(change.path))
            head = b'M %s inline "%s"\n' % (change.mode.value.encode(), quoted)
            rows.append(b"%sdata %d\n%s\n" % (head, len(change.after), change.after))
    return b"".join(rows)
