"""Finds the commit that a release's name stands for."""

import re

from darner.git.repository import Repository


def released_commit(repository: Repository, release: str | None, head: str) -> str | None:
    """The commit that a release names, if `head` comes after it."""
    commit = commit_of_release(repository, release, head)
    return None if commit == head else commit


def commit_of_release(repository: Repository, release: str | None, head: str) -> str | None:
    """The tag or hash in a release such as `shop@1.4.2`, if `head` holds it. Never a branch."""
    version = (release or "").rpartition("@")[2]
    if not re.fullmatch(r"\w[\w.+/-]{0,100}", version):
        return None
    tags = dict.fromkeys([version, f"v{version}", re.split(r"[+-]", version)[-1]])
    commit = next(filter(None, (repository.find_commit(f"refs/tags/{tag}") for tag in tags)), None)
    if not commit and (start := hash_in_release(release)):
        found = repository.find_commit(start)
        commit = found if found and found.startswith(start) else None
    return commit if commit and repository.holds(head, commit) else None


def hash_in_release(release: str | None) -> str | None:
    """The hash, or the start of one, that a release ends with."""
    last = re.split(r"[@+-]", release or "")[-1].lower()
    return last if re.fullmatch(r"[0-9a-f]{7,64}", last) else None
