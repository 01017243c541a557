"""Finds the files that a patch moves: a patch records a move as a deletion and an addition."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from darner.policy.files.paths import name_of
from darner.records.patch import Change, Patch

# Past this many pairs, only files that moved unedited are found.
_MAX_PAIRS = 2500


def moves(patch: Patch) -> dict[str, Change]:
    """For each moved file's new path, the deletion of its old one."""
    deleted = {change.path: change for change in patch if change.after is None and change.before}
    added = [change for change in patch if change.before is None and change.after]
    by_content = {change.before: change for change in deleted.values()}
    found = {}
    for new in added:
        if old := by_content.pop(new.after, None):
            found[new.path] = deleted.pop(old.path)
    edited = [change for change in added if change.path not in found]
    if 0 < len(edited) * len(deleted) <= _MAX_PAIRS:
        for old_path, new_path in _alike(list(deleted.values()), edited):
            if new_path not in found and old_path in deleted:
                found[new_path] = deleted.pop(old_path)
    return found


def follow_moves(patch: Patch, counts: Callable[[str], bool] | None = None) -> list[Change]:
    """The changes, with each move as one edit at its new path.

    A file that moves from a path that `counts` refuses stays a deletion and an addition.
    """
    moved = {new: old for new, old in moves(patch).items() if not counts or counts(old.path)}
    left = {old.path for old in moved.values()}
    return [
        replace(change, before=old.before, old_mode=old.old_mode)
        if (old := moved.get(change.path))
        else change
        for change in patch
        if change.path not in left
    ]


def _alike(deleted: list[Change], added: list[Change]) -> list[tuple[str, str]]:
    """Pairs that share half their lines, as git judges a rename. The closest come first."""
    lines = {change.path: _lines(change) for change in (*deleted, *added)}
    pairs = []
    for old in deleted:
        for new in added:
            was, now = lines[old.path], lines[new.path]
            shared = (was & now).total() / max(was.total(), now.total(), 1)
            if shared >= 0.5:
                pairs.append((-shared, name_of(old.path) != name_of(new.path), old.path, new.path))
    return [(old_path, new_path) for *_, old_path, new_path in sorted(pairs)]


def _lines(change: Change) -> Counter[bytes]:
    content = change.after or change.before or b""
    return Counter(filter(None, map(bytes.strip, content.splitlines())))
