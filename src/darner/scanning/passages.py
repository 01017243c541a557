"""Lays changes out for a model, numbered and amid their functions, in batches of bounded size."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from darner.fixing.outline import enclosing, import_lines
from darner.fixing.shelf import Shelf, clip_line
from darner.records.patch import Change, Hunk
from darner.records.tree import decode

BATCH_CHARACTERS = 48_000
MAX_BATCHES = 3
_LONGEST_FUNCTION = 60
_FUNCTION_WINDOW = 12
_OTHER_WINDOW = 3
_MOST_REMOVED_LINES = 40
_MOST_IMPORT_LINES = 100
# A name that an import binds, and no part of a module's path.
_BOUND_NAME = re.compile(r"""(?<![\w$./'"])(?!from\b|import\b)[\w$]+(?![\w$./'"])""")


@dataclass(frozen=True)
class Passage:
    """A file's change, or a part of it. `shown` and `touched` are lines of the new file."""

    change: Change
    text: str
    shown: frozenset[int]
    touched: frozenset[int]


Batch = Sequence[Passage]


def batches_of(changes: Iterable[Change], head: Shelf) -> tuple[list[Batch], bool]:
    """And whether some changes did not fit."""
    batches: list[list[Passage]] = []
    left_out = False
    for passage in (each for change in changes for each in _passages(change, head)):
        room = BATCH_CHARACTERS - len(passage.text)
        fitting = (batch for batch in batches if sum(len(each.text) for each in batch) <= room)
        if batch := next(fitting, None):
            batch.append(passage)
        elif len(batches) < MAX_BATCHES:
            batches.append([passage])
        else:
            left_out = True
    return [*batches], left_out


def _passages(change: Change, head: Shelf) -> Iterator[Passage]:
    """A change that outgrows a batch is cut into several passages."""
    total = len(head.lines(change.path))
    touched = frozenset(n for hunk in change.hunks for n in _touched(hunk) if 1 <= n <= total)
    heading = f"@ {change.path}{' (new)' if change.before is None else ''}"
    parts: list[dict[int, str]] = [{}]
    size = len(heading)
    for number, row in _rows(change, head):
        if size + len(row) >= BATCH_CHARACTERS:
            parts.append({})
            size = len(heading)
        parts[-1][number] = row
        size += len(row) + 1
    for part in parts:
        text = "\n".join([heading, *part.values()])
        yield Passage(change, text, frozenset(part), touched.intersection(part))


def _touched(hunk: Hunk) -> range:
    """A deletion touches the lines on both sides of it."""
    if hunk.added:
        return range(hunk.new.start + 1, hunk.new.stop + 1)
    return range(hunk.new.start, hunk.new.start + 2)


def _rows(change: Change, head: Shelf) -> Iterator[tuple[int, str]]:
    """Each line that is shown, after any that were removed just above it."""
    path, lines = change.path, head.lines(change.path)
    added = {n + 1 for hunk in change.hunks for n in hunk.new}
    removed = defaultdict(list, {hunk.new.start + 1: _removed(hunk) for hunk in change.hunks})
    shown = {n for hunk in change.hunks for n in _surroundings(head, path, _touched(hunk))}
    shown.update(_imports_used(change, head))
    for number in sorted(n for n in shown | removed.keys() if n >= 1):
        rows = removed[number]
        if number <= len(lines) and (lines[number - 1].strip() or number in added):
            mark = "+" if number in added else " "
            rows.append(f"{number}{mark}{clip_line(lines[number - 1])}")
        if rows:
            yield number, "\n".join(rows)


def _imports_used(change: Change, head: Shelf) -> list[int]:
    words = {word for _, line in change.added_lines for word in re.findall(r"[\w$]+", line)}
    lines = head.lines(change.path)
    imports = import_lines(change.path, head.tree.read(change.path), _MOST_IMPORT_LINES)
    return [n for n in imports if words.intersection(_BOUND_NAME.findall(clip_line(lines[n - 1])))]


def _removed(hunk: Hunk) -> list[str]:
    rows = [f"-{clip_line(decode(line).rstrip())}" for line in hunk.removed[:_MOST_REMOVED_LINES]]
    more = len(hunk.removed) - len(rows)
    return [*rows, f"-[{more} more lines]"] if more else rows


def _surroundings(head: Shelf, path: str, touched: range) -> Iterator[int]:
    """The whole function at each end, or a few lines where that is long or there is none."""
    yield from touched
    for line in (touched[0], touched[-1]):
        around = enclosing(head.outline(path), line)
        yield from (definition.lines.start for definition in around)
        functions = [definition.lines for definition in around if not definition.is_class]
        reach = _FUNCTION_WINDOW if functions else _OTHER_WINDOW
        short = (lines for lines in functions if len(lines) <= _LONGEST_FUNCTION)
        yield from next(short, range(line - reach, line + reach + 1))
