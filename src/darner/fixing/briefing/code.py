"""Chooses the code that a fix will most likely need."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from darner.fixing.outline import Definition, enclosing, import_lines
from darner.fixing.shelf import Selection, Shelf
from darner.records.patch import Patch

ROOM_CHARACTERS = 9000
_NAME = re.compile(r"[A-Za-z_$][\w$]*")
_PYTHON_IMPORT = re.compile(
    r"^\s*(?:from\s+(\.*)([\w.]*)\s+import\s+([^\n#]*)|import\s+([\w.]+))", re.M
)
_SCRIPT_IMPORT = re.compile(r"""(?:from|require\()\s*['"](\.[^'"\n]*)['"]""")
_SCRIPT_ENDINGS = ("", ".js", ".ts", ".mjs", ".cjs", ".tsx", ".jsx", "/index.js", "/index.ts")

Place = tuple[str, int]


def code_around(shelf: Shelf, places: Sequence[Place]) -> Selection:
    """For frames, innermost first: their functions, then what those use, while there is room."""
    selection = Selection(shelf, ROOM_CHARACTERS)
    places = [place for place in dict.fromkeys(places) if shelf.can_read(place[0])][:8]
    for depth, (path, line) in enumerate(places):
        selection.add(path, *_views(shelf, path, line, 110 if depth == 0 else 45))
    for path, _ in places[:1]:
        selection.add(path, import_lines(path, shelf.tree.read(path))[:25])
    for depth, (path, line) in enumerate(places):
        for home, definition in _used(shelf, selection, path, line):
            lines = _without_long_prose(definition)
            if len(lines) <= (45 if depth == 0 else 25):
                selection.add(home, lines)
    return selection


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
            if len(lines) <= most and (lines is not definition.lines or most > 45):
                yield [*headings, *lines]
    bounds = functions[0].lines if functions else range(1, line + most)
    for before, after in ((most // 2, most // 4), (8, 4), (2, 1)):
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
    shelf: Shelf, selection: Selection, path: str, line: int
) -> Iterator[tuple[str, Definition]]:
    """The definitions of names near a line, nearest first. Bad values come from above."""
    lines, shown = shelf.lines(path), selection.chosen.get(path, set())
    around = enclosing(shelf.outline(path), line)
    body = next((each.lines for each in around if not each.is_class), range(line - 10, line + 1))
    nearby = sorted(
        shown.intersection(body), key=lambda n: line - n if n <= line else 3 * (n - line)
    )
    prose = {number for each in around for number in each.docstring}
    code = (lines[n - 1].partition("# ")[0] for n in nearby if n not in prose)
    names = dict.fromkeys(name for text in code for name in _NAME.findall(text))
    known: dict[str, list[tuple[str, Definition]]] = {}
    for home in (path, *imported_files(shelf, path)):
        for definition in shelf.outline(home):
            known.setdefault(definition.name, []).append((home, definition))
    for name in names:
        # A name that many classes define, such as `get`, says little about which is meant.
        if len(found := known.get(name, [])) <= 2:
            yield from found[:1]


def imported_files(shelf: Shelf, path: str) -> list[str]:
    """The repository's own files that a file imports."""
    text, folder = "\n".join(shelf.lines(path)[:200]), posixpath.dirname(path)
    if path.endswith(".py"):
        guesses = _python_guesses(text, folder)
    else:
        stems = (posixpath.join(folder, found) for found in _SCRIPT_IMPORT.findall(text))
        guesses = (
            start + ending
            for stem in stems
            for start in (stem, stem.removesuffix(".js"))
            for ending in _SCRIPT_ENDINGS
        )
    found = dict.fromkeys(posixpath.normpath(guess) for guess in guesses)
    present = [guess for guess in found if guess != path and guess in shelf.tree.paths][:6]
    return [guess for guess in present if shelf.can_read(guess)]


def _python_guesses(text: str, folder: str) -> Iterator[str]:
    steps = folder.split("/")
    roots = ["/".join(steps[:depth]) for depth in range(len(steps), -1, -1)]
    for dots, module, names, plain in _PYTHON_IMPORT.findall(text):
        stem = (module or plain).replace(".", "/")
        for root in roots[len(dots) - 1 : len(dots)] if dots else roots:
            for leaf in ("", *_NAME.findall(names)):
                yield posixpath.join(root, stem, leaf).rstrip("/") + ".py"
