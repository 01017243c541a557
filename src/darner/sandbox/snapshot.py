"""The tree as set-up sees it, and how a job's tree differs from that one."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from darner.git.program import NO_USER_SETTINGS, git
from darner.records.patch import Patch
from darner.records.tree import Mode, Tree
from darner.sandbox.files import Entry, check_path, write_atomically, write_folder

Changes = Mapping[str, tuple[bytes, Mode] | None]
"""New content by path. None deletes."""

_APART_FROM_THE_USER = {
    **NO_USER_SETTINGS,
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_PARAMETERS": "",
    "XDG_CONFIG_HOME": os.devnull,
    "GIT_AUTHOR_NAME": "darner",
    "GIT_AUTHOR_EMAIL": "darner@localhost",
    "GIT_COMMITTER_NAME": "darner",
    "GIT_COMMITTER_EMAIL": "darner@localhost",
}


def check_out(tree: Tree, built: Path, tag: str | None) -> None:
    """Write the tree to `built/work` as a repository of one commit, and note what it held."""
    seen: dict[str, str] = {}

    def entries() -> Iterator[Entry]:
        for path, content in tree.read_many(tree.paths):
            seen[path] = _fingerprint(content, tree.mode(path))
            yield path, content, tree.mode(path)

    _commit(write_folder(built / "work", entries()), tag)
    (built / "seen.json").write_text(json.dumps(seen))
    write_atomically(_difference_file(built, tree), b"[]")


def _commit(folder: Path, tag: str | None) -> None:
    def run(*arguments: str, ok: tuple[int, ...] = (0,)) -> None:
        git(folder, *arguments, env=_APART_FROM_THE_USER, ok=ok)

    run("init", "--quiet", "--template=", "--initial-branch=main")
    # As "big" files, all go into one pack, which is quicker to write and to copy.
    run("-c", "core.bigFileThreshold=1", "-c", "pack.compression=1", "add", "--all", "--force")
    run("-c", "gc.auto=0", "commit", "--quiet", "--allow-empty", "--message=Snapshot")
    if tag:
        run("tag", "--annotate", "--message=Snapshot", "--", tag, ok=(0, 128))


def changes_since_setup(built: Path, tree: Tree, patch: Patch) -> Changes:
    """What turns the tree that set-up saw into this tree with the patch."""
    differing = _differing_paths(built, tree)
    changes: dict[str, tuple[bytes, Mode] | None] = dict.fromkeys(differing)
    for path, content in tree.read_many(path for path in differing if path in tree.paths):
        changes[path] = (content, tree.mode(path))
    for change in patch:
        changes[change.path] = None if change.after is None else (change.after, change.mode)
    return {check_path(path): content for path, content in changes.items()}


def _differing_paths(built: Path, tree: Tree) -> list[str]:
    saved = _difference_file(built, tree)
    if not saved.exists():
        seen = json.loads((built / "seen.json").read_bytes())
        changed = [
            path
            for path, content in tree.read_many(tree.paths)
            if seen.pop(path, None) != _fingerprint(content, tree.mode(path))
        ]
        write_atomically(saved, json.dumps([*changed, *seen]).encode())
    return list(json.loads(saved.read_bytes()))


def _difference_file(built: Path, tree: Tree) -> Path:
    return built / "differences" / hashlib.sha256(tree.id.encode()).hexdigest()


def _fingerprint(content: bytes, mode: Mode) -> str:
    return f"{mode} {hashlib.sha256(content).hexdigest()}"
