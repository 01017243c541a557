"""Leaves a patch as one commit on a new branch."""

from darner.git.program import git
from darner.git.repository import Repository
from darner.git.staging import stage
from darner.records.patch import Patch
from darner.records.problem import Problem

PREFIX = "darner"
_IDENTITY = {"NAME": "darner", "EMAIL": "darner@localhost"}


def require_room_for_branch(repository: Repository) -> None:
    if repository.find_commit(f"refs/heads/{PREFIX}"):
        raise Problem(
            f"A branch named {PREFIX} keeps git from making {PREFIX}/… branches.",
            f"Rename it with `git branch -m {PREFIX} NAME`.",
        )


def commit_on_branch(
    repository: Repository, base: str, patch: Patch, message: str, branch: str
) -> str:
    """The new commit, made in the user's name where git knows it. The branch must be new."""
    folder = repository.folder
    with stage(folder, base, keep_objects=True) as staged:
        tree = staged.write(patch)
    known = git(folder, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT", ok=(0, 128))
    roles = () if known else ("AUTHOR", "COMMITTER")
    env = {f"GIT_{role}_{key}": value for role in roles for key, value in _IDENTITY.items()}
    text = message.encode(errors="replace")
    commit = git(folder, "commit-tree", tree, "-p", base, stdin=text, env=env).decode().strip()
    git(folder, "update-ref", "-m", "darner fix", f"refs/heads/{branch}", commit, "")
    return commit
