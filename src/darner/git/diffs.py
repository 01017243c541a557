"""Patches to and from unified diffs."""

import os
import tempfile
from pathlib import Path

from darner.git.program import GitError, git
from darner.git.repository import Repository
from darner.git.staging import Stage, stage
from darner.records.patch import Change, Patch, is_inside_tree
from darner.records.problem import Problem
from darner.records.tree import Mode, decode

_REMAKE = "Make it with `git diff` against HEAD, from the top of the repository."
_NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def read_diff(repository: Repository, commit: str, diff: bytes) -> Patch:
    """The patch that a unified diff makes to a commit."""
    diff = diff.removeprefix(b"\xef\xbb\xbf")
    if not diff.strip():
        return Patch()
    with stage(repository.folder, commit, keep_objects=False) as staged:
        _apply(staged, diff)
        listing = staged.git("diff-index", "--cached", "--no-renames", "-z", commit).split(b"\0")
        rows = zip(listing[0::2], listing[1::2], strict=False)
        return Patch.of(_change(staged, entry.decode(), os.fsdecode(path)) for entry, path in rows)


def _apply(staged: Stage, diff: bytes) -> None:
    # When git's own header lines end in CRLF, an editor or a mail changed every line ending.
    headers = (line for line in diff.split(b"\n") if line.startswith((b"diff --git ", b"+++ ")))
    if next(headers, b"").endswith(b"\r"):
        diff = diff.replace(b"\r\n", b"\n")
    try:
        staged.git("apply", "--cached", "--whitespace=nowarn", stdin=diff.rstrip(b"\n") + b"\n\n")
    except GitError as error:
        raise Problem(f"The patch does not apply: {error.said}.", _REMAKE) from None


def _change(staged: Stage, entry: str, path: str) -> Change:
    old_mode, mode, old_blob, blob, _ = entry.removeprefix(":").split()
    if not is_inside_tree(path):
        raise Problem(f"The patch reaches outside the tree, at {path!r}.", _REMAKE)
    if "160000" in (old_mode, mode):
        raise Problem(f"The patch changes the submodule {path}.", "Leave submodules out of it.")
    before = staged.git("cat-file", "blob", old_blob) if int(old_mode) else None
    after = staged.git("cat-file", "blob", blob) if int(mode) else None
    modes = [Mode(found) for found in (mode, old_mode) if int(found)]
    return Change(path, before, after, modes[0], modes[-1])


def write_diff(patch: Patch) -> str:
    """A patch as `git diff` prints it, whatever the user's git settings."""
    if not patch:
        return ""
    undone = Patch.of(Change(c.path, None, c.before, c.old_mode) for c in patch)
    with tempfile.TemporaryDirectory(prefix="darner-") as scratch:
        staged = Stage(Path(scratch), _NO_USER_SETTINGS)
        git(staged.folder, "init", "--quiet", "--template=", env=staged.env)
        old, new = staged.write(undone), staged.write(patch)
        return decode(staged.git("diff-tree", "-r", "-p", "--no-renames", old, new))
