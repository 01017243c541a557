"""The one fix that a passing build vouches for: it finishes a rename that someone began."""

import re
from collections.abc import Iterable, Iterator

from darner.policy.files.kinds import is_documentation
from darner.policy.files.languages import language_of
from darner.records.build import BuildError, Rename
from darner.records.patch import Change, Hunk, Patch
from darner.records.tree import decode

_NAME = re.compile(r"((?<![\w$])(?!\d)[\w$]++)")


def renames_behind(error: BuildError | None, changes: Iterable[Change]) -> tuple[Rename, ...]:
    """Of the names that a compiler's error speaks of, those that `changes` gave one new name."""
    named = set(_NAME.findall(error.title)) if error and error.is_in_code else set()
    hunks = (hunk for change in changes if language_of(change.path) for hunk in change.hunks)
    found = {one for hunk in hunks for one in _swaps(hunk) if one and one.old in named}
    olds = [one.old for one in found]
    return tuple(sorted(one for one in found if olds.count(one.old) == 1))


def beyond_renames(patch: Patch, renames: Iterable[Rename]) -> Iterator[tuple[str, int]]:
    """The first line of each file that does more. Removed code and casts compile too.

    A hunk may be one line only, since the proof shows that a hunk is needed, and not each line.
    """
    allowed = [[one] for one in renames]
    for change in patch.only(lambda change: not is_documentation(change.path)):
        others = (hunk.new.start for hunk in change.hunks if _swaps(hunk) not in allowed)
        if (start := next(others, None if change.hunks else 0)) is not None:
            yield change.path, start + 1


def _swaps(hunk: Hunk) -> list[Rename | None]:
    if len(hunk.removed) != len(hunk.added):
        return []
    return list(map(_swap, hunk.removed, hunk.added))


def _swap(before: bytes, after: bytes) -> Rename | None:
    """For lines that differ in one name, at one place."""
    old, new = _NAME.split(decode(before)), _NAME.split(decode(after))
    if old[::2] != new[::2]:
        return None
    differing = [Rename(was, now) for was, now in zip(old, new, strict=True) if was != now]
    return differing[0] if len(differing) == 1 else None
