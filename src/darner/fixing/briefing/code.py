"""Chooses the code that a fix will most likely need."""

import builtins
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from darner.fixing.briefing.imports import imported_files
from darner.fixing.outline import Definition, enclosing, import_lines
from darner.fixing.shelf import Selection, Shelf
from darner.records.patch import Patch

ROOM_CHARACTERS = 9500
_MOST_LINES = (110, 60, 40, 25, 12, 12, 12, 12)
_NAME = re.compile(r"[A-Za-z_$][\w$]+")

_TYPE_OR_COMMENT = re.compile(r"(?:#|//|->) .*|^\s*@.*|(?<=\w): [\"A-Zt][\w.]*[\[\",].*")
# A method of the repository's with such a name is seldom the one that a line calls.
_BUILT_IN = {
    name for kind in (str, list, dict, set, re.Pattern, io.TextIOBase) for name in dir(kind)
}

Place = tuple[str, int]


def code_around(shelf: Shelf, places: Sequence[Place]) -> Selection:
    """For frames, innermost first: their functions and what those use, while there is room."""
    selection = Selection(shelf, ROOM_CHARACTERS)
    places = [place for place in dict.fromkeys(places) if shelf.can_read(place[0])]
    called: list[Place] = []
    for depth, ((path, line), most) in enumerate(zip(places, _MOST_LINES, strict=False)):
        selection.add(path, *_views(shelf, path, line, most))
        if depth == 0:
            selection.add(path, import_lines(path, shelf.tree.read(path), 35))
            called += _add_called(selection, path, line)
    for path, line in [*places[1:3], *called[:2]]:
        for home, definition in _used(selection, path, range(line, line - 15, -1)):
            _add_short(selection, home, definition, 40)
    return selection


def _add_called(selection: Selection, path: str, line: int) -> list[Place]:
    """Adds what the failing function uses, and returns where each of those ends."""
    called: list[Place] = []
    # Bad values come from above, so those lines go first.
    nearby = [*range(line, line - _MOST_LINES[0], -1), *range(line + 1, line + 12)]
    for home, definition in _used(selection, path, nearby):
        end = definition.lines[-1]
        # A function that is too long to show still shows what it returns.
        if _add_short(selection, home, definition, 50) or (
            not called and selection.add(home, *_views(selection.shelf, home, end, 50))
        ):
            called.append((home, end))
    return called


def _add_short(selection: Selection, path: str, definition: Definition, most: int) -> bool:
    lines = _without_long_prose(definition)
    return len(lines) <= most and selection.add(path, lines)


def code_changed(shelf: Shelf, patch: Patch, places: Sequence[Place], room: int) -> Selection:
    """As they read with a patch: the functions it touches, what it uses, and the failing frames."""
    selection = Selection(shelf, room)
    edited = [c for c in patch if c.before is not None and shelf.can_read(c.path)]
    hunks = [(change.path, hunk.new) for change in edited for hunk in change.hunks]
    for path, lines in hunks:
        selection.add(path, *_views(shelf, path, (lines.start + lines.stop + 1) // 2, 70))
    for path, lines in hunks:
        for home, definition in _used(selection, path, range(lines.start + 1, lines.stop + 4)):
            _add_short(selection, home, definition, 45)
    for path, line in places[:2]:
        shift = sum(
            len(hunk.new) - len(hunk.old)
            for change in edited
            for hunk in change.hunks
            if change.path == path and hunk.old.stop < line
        )
        if shelf.can_read(path):
            selection.add(path, *_views(shelf, path, line + shift, 36))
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
    selection: Selection, path: str, nearby: Sequence[int]
) -> Iterator[tuple[str, Definition]]:
    """The definitions of the names on these lines, within the first one's function."""
    shelf, shown = selection.shelf, selection.chosen.get(path, set())
    lines, around = shelf.lines(path), enclosing(shelf.outline(path), nearby[0])
    body = next((each.lines for each in around if not each.is_class), shown)
    prose = {number for each in around for number in each.docstring}
    kept = (n for n in nearby if n in shown and n in body and n not in prose)
    names = dict.fromkeys(
        name for n in kept for name in _NAME.findall(_TYPE_OR_COMMENT.sub("", lines[n - 1][:400]))
    )
    known: dict[str, list[tuple[str, Definition]]] = {}
    for home in (path, *imported_files(shelf, path)):
        for definition in shelf.outline(home):
            if home != path or definition not in around:
                known.setdefault(definition.name, []).append((home, definition))
    for name in names:
        # A name that many classes define, such as `get`, says little about which is meant.
        found = known.get(name, [])
        if found and len(found) <= 2 and not _is_lookalike(shelf, *found[0]):
            yield found[0]


def _is_lookalike(shelf: Shelf, path: str, definition: Definition) -> bool:
    is_nested = len(enclosing(shelf.outline(path), definition.lines.start)) > 1
    return is_nested and (definition.name in _BUILT_IN or hasattr(builtins, definition.name))
