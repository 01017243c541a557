"""Versions of a patch that each lack one source hunk, to find hunks that no test needs."""

from dataclasses import dataclass

from darner.records.patch import Change, Hunk, Patch

MAX_REVERSALS = 8
_COMMENT_MARKS = (b"#", b"//", b"/*", b"* ", b"*/")


@dataclass(frozen=True)
class Reversal:
    path: str
    line: int
    patch: Patch


def reversals(patch: Patch, source: Patch) -> list[Reversal]:
    """Largest hunk first. A lone hunk has none: the run before the fix showed its need."""
    hunks = [(change, hunk) for change in source for hunk in change.hunks if _changes_code(hunk)]
    if len(hunks) < 2:
        return []
    hunks.sort(key=lambda found: -len(found[1].added) - len(found[1].removed))
    return [
        Reversal(change.path, hunk.new.start + 1, _without(patch, change, hunk))
        for change, hunk in hunks[:MAX_REVERSALS]
    ]


def _without(patch: Patch, change: Change, hunk: Hunk) -> Patch:
    return Patch.of([*patch, change.without(hunk)])


def _changes_code(hunk: Hunk) -> bool:
    lines = (line.strip() for line in (*hunk.removed, *hunk.added))
    return any(line not in (b"", b"*") and not line.startswith(_COMMENT_MARKS) for line in lines)
