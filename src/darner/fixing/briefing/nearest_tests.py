"""Finds the test file that a regression test belongs in, and enough of it to write one."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from darner.fixing.outline import Definition, enclosing, import_lines
from darner.fixing.shelf import Selection, Shelf
from darner.policy.files.languages import SCRIPT_ENDINGS
from darner.policy.files.paths import name_of
from darner.policy.files.tested_code import usual_tests
from darner.policy.files.tests import is_test
from darner.records.excerpts import some_of
from darner.records.tree import decode

ROOM_CHARACTERS = 2400
_MAX_CANDIDATES = 80
_FAMILIES = ((".py",), SCRIPT_ENDINGS)
_TEST_PLACE = re.compile("test|spec|e2e", re.IGNORECASE)
_FIXTURE = re.compile(r"@[\w.]*fixture\b.*\n(?:async )?def (\w+)")


def nearest_tests(shelf: Shelf, paths: Sequence[str], words: Sequence[str], root: str) -> list[str]:
    """Best first. `paths` and `words` are the frames' files and names, innermost first."""
    tree, source = shelf.tree, PurePosixPath(paths[0])
    endings = next((family for family in _FAMILIES if source.suffix in family), (source.suffix,))
    usual = [test for path in dict.fromkeys(paths) for test in usual_tests(path, tree)]
    stems = {PurePosixPath(path).stem for path in paths}
    folders = set(source.parent.parts)
    inside = f"{root}/" if root else ""
    likely = [
        path
        for path in tree.paths
        if path.endswith(endings) and path.startswith(inside) and _TEST_PLACE.search(path)
    ]

    def closeness(path: str) -> tuple[bool, bool, int]:
        name = name_of(path)
        return (
            path in usual,
            any(s in name for s in stems),
            len(folders.intersection(path.split("/"))),
        )

    likely.sort(key=closeness, reverse=True)
    candidates = [path for path in likely[: 2 * _MAX_CANDIDATES] if is_test(path, tree)]
    scores = {
        path: _score(decode(content), words) + sum(closeness(path)[:2])
        for path, content in tree.read_many(candidates[:_MAX_CANDIDATES])
    }
    return [path for path in sorted(scores, key=lambda p: -scores[p])[:5] if shelf.can_read(path)]


def _score(text: str, words: Sequence[str]) -> float:
    counts = (text.count(word) for word in words)
    return sum(
        (2 + min(count, 10) / 10) / (1 + rank / 2) for rank, count in enumerate(counts) if count
    )


def describe_tests(shelf: Shelf, tests: Sequence[str], words: Sequence[str]) -> str:
    """The best file's imports, its most related test and its end; the others by name."""
    path = tests[0]
    lines, definitions = shelf.lines(path), shelf.outline(path)
    selection = Selection(shelf, ROOM_CHARACTERS)
    if not selection.add(path, range(1, len(lines) + 1)):
        selection.add(path, import_lines(path, shelf.tree.read(path), 35))
        selection.add(path, _in_place(definitions, range(len(lines) - 2, len(lines) + 1)))

        def relevance(test: Definition) -> float:
            return _score("\n".join(lines[test.lines.start - 1 : test.lines.stop - 1]), words)

        cases = [each for each in definitions if not each.is_class and 2 <= len(each.lines) <= 40]
        cases.sort(key=lambda test: (-int(relevance(test)), len(test.lines)))
        # One test shows the style. A second earns its place only by being about the same code.
        for test in [*cases[:1], *filter(relevance, cases[1:2])]:
            selection.add(path, _in_place(definitions, test.lines))
    notes = [f"{path} has {len(lines)} lines.", *_fixtures(shelf, path)]
    if tests[1:]:
        notes.append(f"Other tests: {some_of(tests[1:])}.")
    return "\n".join([str(selection), " ".join(notes)])


def _in_place(definitions: Sequence[Definition], lines: range) -> list[int]:
    """Lines with the first line of each definition around them."""
    return [*(each.lines.start for each in enclosing(definitions, lines.start)), *lines]


def _fixtures(shelf: Shelf, test: str) -> list[str]:
    notes = []
    for folder in PurePosixPath(test).parents:
        path = str(folder / "conftest.py")
        if shelf.can_read(path) and (names := _FIXTURE.findall("\n".join(shelf.lines(path)))):
            notes.append(f"Fixtures in {path}: {some_of(names, 20)}.")
    return notes
