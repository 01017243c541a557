"""A local repository, read without touching its working tree, index or current branch."""

import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from darner.git.program import GitError, git
from darner.git.tree import GitTree
from darner.records.problem import Problem

_FULL_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class Repository:
    folder: Path

    @classmethod
    def containing(cls, folder: Path) -> "Repository":
        """The repository that a folder lies in."""
        try:
            top = git(folder, "rev-parse", "--show-toplevel")
        except GitError as error:
            if "dubious ownership" in error.said:
                raise Problem(
                    f"git does not trust {folder.absolute()}, which another user owns.",
                    "Run as its owner, or add it to git's safe.directory setting.",
                ) from None
            raise Problem(
                f"{folder.absolute()} is not in a git repository.",
                "Run darner in a checkout, or name one with --repo.",
            ) from None
        return cls(Path(os.fsdecode(top.removesuffix(b"\n"))))

    def find_commit(self, name: str) -> str | None:
        """The commit that a branch, tag or hash names."""
        check = ["rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}"]
        return git(self.folder, *check, ok=(0, 1, 128)).decode().strip() or None

    def tip(self, branch: str) -> str | None:
        """A branch's last commit. Unlike `find_commit`, a tag of that name can't stand in."""
        ref = f"refs/heads/{branch}"
        listed = git(self.folder, "for-each-ref", "--format=%(refname) %(objectname)", ref)
        return dict(row.split(" ") for row in os.fsdecode(listed).split("\n") if row).get(ref)

    def holds(self, commit: str, ancestor: str) -> bool:
        """Whether `commit` is `ancestor` or comes after it. False when either is unknown."""
        both = (f"{name}^{{commit}}" for name in (ancestor, commit))
        try:
            git(self.folder, "merge-base", "--is-ancestor", "--end-of-options", *both)
        except GitError as error:
            if error.status != 1 and self.find_commit(commit) and self.find_commit(ancestor):
                raise
            return False
        return True

    def head(self) -> str:
        if commit := self.find_commit("HEAD"):
            return commit
        raise Problem(f"{self.folder} has no commit yet.", "Commit the code and run again.")

    def tree(self, commit: str) -> GitTree:
        find = _known_tree_id if _FULL_ID.fullmatch(commit) else _tree_id
        return GitTree(self.folder, find(self.folder, commit))


def _tree_id(folder: Path, commit: str) -> str:
    return git(folder, "rev-parse", f"{commit}^{{tree}}").decode().strip()


# A commit's tree never changes.
_known_tree_id = lru_cache(maxsize=256)(_tree_id)
