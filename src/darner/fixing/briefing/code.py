"""Chooses the code that a fix will most likely need."""

import re
from collections.abc import Iterable, Iterator, Sequence

from darner.fixing.briefing.imports import imported_files
from darner.fixing.outline import Definition, enclosing, import_lines
from darner.fixing.shelf import Selection, Shelf
from darner.records.patch import Patch

ROOM_CHARACTERS = 9000
_MOST_LINES = (110, 60, 40, 25, 12, 12, 12, 12)
_NAME = re.compile(r"[A-Za-z_$][\w$]+")

_TYPE_OR_COMMENT = re.compile(r"(?:#|//|->) .*|^\s*@.*|(?<=\w): [\"A-Zt][\w.]*[\[\",].*")

Place = tuple[str, int]


def code_around(shelf: Shelf, places: Sequence[Place]) -> Selection:
    """For frames, innermost first: their functions, then what those use, while there is room."""
    selection = Selection(shelf, ROOM_CHARACTERS)
    places = [place for place in dict.fromkeys(places) if shelf.can_read(place[0])][:8]
    for (path, line), most in zip(places, _MOST_LINES, strict=False):
        selection.add(path, *_views(shelf, path, line, most))
    for path, _ in places[:1]:
        selection.add(path, import_lines(path, shelf.tree.read(path), 35))
    called: list[Place] = []
    for depth, (path, line) in enumerate(places[:3]):
        for home, definition in _used(shelf, selection, path, line, 15 if depth else 110):
            # A function that is too long to show still shows what it returns.
            end = definition.lines[-1]
            if _add_short(selection, home, definition, 30 if depth else 50) or (
                depth == 0 and not called and selection.add(home, *_views(shelf, home, end, 50))
            ):
                called.append((home, end))
    for path, line in called[:2]:
        for home, definition in _used(shelf, selection, path, line, 15):
            _add_short(selection, home, definition, 40)
    return selection


def _add_short(selection: Selection, path: str, definition: Definition, most: int) -> bool:
    lines = _without_long_prose(definition)
    return len(lines) <= most and selection.add(path, lines)


def code_changed(shelf: Shelf, patch: Patch, room: int) -> Selection:
    """The functions that a patch touches, as they read with it."""
    selection = Selection(shelf, room)
    for change in patch:
        if change.before is not None and shelf.can_read(change.path):
            for hunk in change.hunks:
                selection.add(change.path, *_views(shelf, change.path, hunk.new.start + 1, 80))
    return selection


def _views(shelf: Shelf, path: str, line: int, most: int) -> Iterator[Iterable[int]]:
    """Ever smaller views of a line: its function, a window on it, its neighbours."""
    around = enclosing(shelf.outline(path), line)
    headings = [_heading(shelf, path, definition) for definition in around]
    functions = [definition for definition in around if not definition.is_class]
    for definition in functions:
        for lines in (definition.lines, _without_long_prose(definition)):
            if len(lines) <= most and (lines is not definition.lines or most > 60):
                yield [*headings, *lines]
    bounds = functions[0].lines if functions else range(1, line + most)
    for before, after in ((most // 2, most // 4), (min(8, most // 2), 3), (2, 1)):
        window = range(max(bounds.start, line - before), min(bounds.stop, line + after + 1))
        yield [*headings, *window]


def _heading(shelf: Shelf, path: str, definition: Definition) -> int:
    """The line that names a definition, past its decorators."""
    lines = shelf.lines(path)
    named = (n for n in definition.lines[:30] if not lines[n - 1].lstrip().startswith("@"))
    return next(named, definition.lines.start)


def _without_long_prose(definition: Definition) -> list[int]:
    skipped = definition.docstring[3:-1] if len(definition.docstring) > 8 else range(0)
    return [line for line in definition.lines if line not in skipped]


def _used(
    shelf: Shelf, selection: Selection, path: str, line: int, reach: int
) -> Iterator[tuple[str, Definition]]:
    """The definitions of names on a line and above it, where bad values come from."""
    lines, shown = shelf.lines(path), selection.chosen.get(path, set())
    around = enclosing(shelf.outline(path), line)
    start = next((each.lines.start for each in around if not each.is_class), 1)
    prose = {number for each in around for number in each.docstring}
    nearby = [n for n in range(line, max(start, line - reach) - 1, -1) if n in shown]
    code = (_TYPE_OR_COMMENT.sub("", lines[n - 1]) for n in nearby if n not in prose)
    names = dict.fromkeys(name for text in code for name in _NAME.findall(text))
    known: dict[str, list[tuple[str, Definition]]] = {}
    for home in (path, *imported_files(shelf, path)):
        for definition in shelf.outline(home):
            if home != path or definition not in around:
                known.setdefault(definition.name, []).append((home, definition))
    for name in names:
        # A name that many classes define, such as `get`, says little about which is meant.
        if len(found := known.get(name, [])) <= 2:
            yield from found[:1]
