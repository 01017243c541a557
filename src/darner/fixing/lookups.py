"""The tools with which a model reads the repository. They reach nothing but a tree."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec

from darner.fixing.conversation import Arguments, Handler
from darner.fixing.guidance import Guidance
from darner.fixing.outline import enclosing
from darner.fixing.schemas import TEXT, many, record
from darner.fixing.shelf import Shelf, Unreadable, clip_line
from darner.policy.files.kinds import LOCK_FILES, is_documentation, is_vendored
from darner.policy.files.paths import name_of
from darner.policy.files.tests import is_test
from darner.records.conversation import Tool
from darner.records.excerpts import excerpt, some_of

MAX_TARGETS = 12
MAX_LINES = 400
MAX_HITS = 24
MAX_RESULT_CHARACTERS = 40_000

LOOK = Tool(
    "look",
    "Read and search, many at once. read: `path:name` or a bare `name` for a definition,"
    " `path:10-80`, `path` or `folder/`. search: exact strings.",
    record(read=many(TEXT), search=many(TEXT)),
)

_SPAN = re.compile(r"(\d{1,9})(?:-(\d{0,9}))?")


class _Request(msgspec.Struct):
    read: list[str] | str | None = None
    search: list[str] | str | None = None


@dataclass(frozen=True)
class Lookups:
    """`shelf` gives the files as they stand now, with the edits so far."""

    shelf: Callable[[], Shelf]
    guidance: Guidance

    @property
    def tools(self) -> dict[str, tuple[Tool, Handler]]:
        return {LOOK.name: (LOOK, self._look)}

    async def _look(self, arguments: Arguments) -> str:
        request, shelf = msgspec.convert(arguments, _Request), self.shelf()
        opened: list[str] = []
        results = [read(shelf, target, opened) for target in _listed(request.read)]
        results += [search(shelf, text) for text in _listed(request.search)]
        found = excerpt("\n\n".join(results), MAX_RESULT_CHARACTERS, head=1)
        return f"{found}\n{self.guidance.for_paths(opened)}".strip() or "Give `read` or `search`."


def _listed(given: list[str] | str | None) -> list[str]:
    return [given] if isinstance(given, str) else (given or [])[:MAX_TARGETS]


def read(shelf: Shelf, target: str, opened: list[str]) -> str:
    """Appends to `opened` each file that it shows."""
    target = target.strip().removeprefix("./")
    path, _, part = (target, "", "") if target in shelf.tree.paths else target.partition(":")
    if path not in shelf.tree.paths:
        return _listing(shelf, path) or _defined(shelf, path, opened) or _missing(shelf, path)
    try:
        text = _part_of(shelf, path, part.strip(":"))
    except Unreadable as refusal:
        return str(refusal)
    opened.append(path)
    return text


def _part_of(shelf: Shelf, path: str, part: str) -> str:
    total = len(shelf.lines(path))
    if span := _SPAN.fullmatch(part):
        first = int(span[1])
        lines = (
            range(first - 20, first + 21)
            if span[2] is None
            else range(first, int(span[2] or total) + 1)
        )
        return _bounded(shelf, path, lines) or f"{path} has {total} lines."
    if part and (named := _named(shelf, path, part)):
        return named
    if not part and (total <= MAX_LINES or not shelf.outline(path)):
        return _bounded(shelf, path, range(1, total + 1))
    parts = [f"{each.name}:{each.lines.start}" for each in shelf.outline(path)]
    opening = f"{path} defines no {part}." if part else shelf.quote(path, range(1, 41))
    return f"{opening}\n{path} has {total} lines, and defines {some_of(parts, 200)}"


def _bounded(shelf: Shelf, path: str, lines: range) -> str:
    more = len(lines) > MAX_LINES and lines[MAX_LINES] <= len(shelf.lines(path))
    rest = f"\n[read on from line {lines[MAX_LINES]}]" if more else ""
    return shelf.quote(path, lines[:MAX_LINES]) + rest


def _named(shelf: Shelf, path: str, name: str) -> str:
    """`name` may be dotted, as in `Cart.total`."""
    *outer, last = re.split(r"[.:]+", name)
    definitions = shelf.outline(path)
    return "\n".join(
        _bounded(shelf, path, each.lines)
        for each in definitions
        if each.name == last
        and set(outer[-1:]) <= {around.name for around in enclosing(definitions, each.lines.start)}
    )


def _defined(shelf: Shelf, name: str, opened: list[str]) -> str:
    if not re.fullmatch(r"[\w$.]+", name):
        return ""
    holders = holding(shelf, [name.rpartition(".")[2]])
    found = [(path, text) for path in holders if (text := _named(shelf, path, name))][:3]
    opened += [path for path, _ in found]
    return "\n".join(text for _, text in found)


def _listing(shelf: Shelf, folder: str) -> str:
    prefix = "" if folder in ("", ".", "/") else f"{folder.rstrip('/')}/"
    inside = (path.removeprefix(prefix) for path in shelf.tree.paths if path.startswith(prefix))
    names = list(dict.fromkeys("".join(path.partition("/")[:2]) for path in inside))
    return f"{prefix or './'} holds {some_of(names, 150)}" if names else ""


def _missing(shelf: Shelf, path: str) -> str:
    name = PurePosixPath(path).name
    alike = [other for other in shelf.tree.paths if name_of(other) == name]
    if not alike and re.fullmatch(r"[\w$]+", path):
        return search(shelf, path)
    return f"{path} was not found." + (f" Try {some_of(alike)}." if alike else "")


class Hit(NamedTuple):
    path: str
    number: int
    line: str


def holding(shelf: Shelf, texts: Sequence[str], limit: int = 40) -> list[str]:
    """Readable files with any of these texts: source first, then tests and documentation."""
    paths = [path for path in shelf.tree.containing(texts) if not _is_noise(path)]
    paths.sort(key=lambda path: (is_documentation(path), is_test(path, shelf.tree)))
    return [path for path in paths[:limit] if shelf.can_read(path)]


def _is_noise(path: str) -> bool:
    copies = ("PKG-INFO", ".min.js", ".map")
    return is_vendored(path) or path in LOCK_FILES or path.endswith(copies)


def search(shelf: Shelf, text: str) -> str:
    # Lines are matched after secrets are hidden, so a guess at a secret finds nothing.
    hits = hit_lines(shelf, holding(shelf, [text]), lambda line: text in line)
    by_file = groupby(hits, key=lambda hit: hit.path)
    shown = [hit for _, found in by_file for hit in islice(found, MAX_HITS // 2)][:MAX_HITS]
    more = f"\n[{len(hits) - len(shown)} more]" if len(hits) > len(shown) else ""
    return f"search {text!r}:\n{listed_hits(shown) or 'no hit'}{more}"


def hit_lines(shelf: Shelf, paths: Iterable[str], matches: Callable[[str], object]) -> list[Hit]:
    numbered = ((path, n, line) for path in paths for n, line in enumerate(shelf.lines(path), 1))
    return [Hit(*found) for found in numbered if matches(found[2])]


def listed_hits(hits: Iterable[Hit]) -> str:
    return "\n".join(
        "\n".join([path, *(f" {hit.number}: {clip_line(hit.line.strip(), 140)}" for hit in found)])
        for path, found in groupby(hits, key=lambda hit: hit.path)
    )
