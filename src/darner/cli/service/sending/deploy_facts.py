"""What a deploy report takes from the machine that it is sent from."""

import re
from pathlib import Path

from darner.cli.inputs import open_input
from darner.errors.streams import Content
from darner.git.deployed import deployed_folder_id
from darner.git.history import uncommitted
from darner.git.repository import Repository
from darner.records.deployment import FULL_HASH, MAX_LOG_CHARACTERS
from darner.records.problem import Problem
from darner.records.resource import clean_root


def code_facts(repo: Path, commit: str | None, root: str, files: Path | None) -> dict[str, object]:
    """A full hash needs no checkout. With `files`, they alone say whether the code was altered."""
    root = clean_root(root)
    try:
        checkout = Repository.containing(repo)
    except Problem as problem:
        if files or not re.fullmatch(FULL_HASH, commit or ""):
            remedy = "Report from the checkout" + ("." if files else ", or give a full --commit.")
            raise Problem(problem.cause, remedy) from None
        return {"root": root, "commit": commit}
    sha = checkout.find_commit(commit) if commit else checkout.head()
    if not sha and (files or not re.fullmatch(FULL_HASH, commit or "")):
        raise Problem(f"The checkout has no commit {commit}.", "Fetch it, or check the name.")
    if sha and files:
        if not (files / root).is_dir():
            raise Problem(f"{files / root} is not a folder.", "Check --files and --root.")
        return {
            "root": root,
            "commit": sha,
            "files": deployed_folder_id(checkout, sha, files, root),
        }
    is_checked_out = sha is not None and sha == checkout.find_commit("HEAD")
    dirty = is_checked_out and bool(uncommitted(checkout, [root] if root else []))
    return {"root": root, "commit": sha or commit, "dirty": dirty}


def log_text(name: str) -> str:
    """Of a long log, the start and the end, cut between lines."""
    half = MAX_LOG_CHARACTERS // 2
    start = end = ""
    size = 0
    with open_input(name) as stream:
        for chunk in Content(stream).lines():
            room = half - len(start)
            start, end, size = start + chunk[:room], (end + chunk[room:])[-half:], size + len(chunk)
    if size <= MAX_LOG_CHARACTERS:
        return start + end
    return start[: start.rfind("\n") + 1] + end.split("\n", 1)[-1]
