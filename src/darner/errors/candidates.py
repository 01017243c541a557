"""The files of a tree that a frame could be in, going by paths alone."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from darner.errors.flaw import Unreadable
from darner.errors.formats.values import as_record, as_text, decode_json
from darner.errors.frames import is_dependency, is_own, path_parts
from darner.records.event import Frame
from darner.records.tree import Tree, decode

Parts = tuple[str, ...]
# A deployed folder, and the folder of the repository that was deployed there.
Root = tuple[Parts, Parts]

MAX_CANDIDATES = 30
_MAX_DEPTH = 40
_MAX_SEARCHES = 5
_INSTALL_FOLDERS = ("site-packages", "dist-packages", "node_modules")
_BUILD_FOLDER = re.compile(r"dist|build|out|lib|\.output|(?:lib|dist-)?(?:cjs|esm)")
_SOURCE_ENDINGS = {
    "js": ("js", "ts", "tsx", "jsx"),
    "mjs": ("mjs", "mts", "ts"),
    "cjs": ("cjs", "cts", "ts"),
}


@dataclass(frozen=True)
class Candidate:
    """`shared` counts the trailing parts that the two paths have in common.

    `compiled` says that the frame's file was built from this one, so line numbers differ.
    `installed` says that the frame is in an installed package that may not be this one.
    """

    path: str
    shared: int
    root: Root
    compiled: bool = False
    installed: bool = False


class PathIndex:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_suffix: dict[str, dict[Parts, list[str]]] = {}
        self._searches_left = _MAX_SEARCHES
        for path in tree.paths:
            self._by_name[path.rpartition("/")[2]].append(path)

    def candidates(self, frame: Frame, roots: list[Root]) -> list[Candidate]:
        """Longest shared suffix first. A file that one of `roots` points at is always included."""
        parts = path_parts(frame)[-_MAX_DEPTH:]
        installs = [index for index, part in enumerate(parts[:-1]) if part in _INSTALL_FOLDERS]
        if installs and parts[installs[-1]] == "node_modules":
            found = self._in_npm_package(parts, installs[-1] + 1)
        elif installs:
            found = self._in_python_package(parts, installs[-1] + 1)
        elif parts and is_own(frame):
            found = self._by_path(parts, roots, frame.code)
        else:
            return []
        best: dict[str, Candidate] = {}
        for candidate in sorted(found, key=lambda one: (-one.shared, one.compiled, one.path)):
            best.setdefault(candidate.path, candidate)
        return list(best.values())

    def _ending_with(self, suffix: Parts) -> list[str]:
        name = suffix[-1]
        if name not in self._by_suffix:
            index = self._by_suffix[name] = {}
            for path in self._by_name.get(name, ()):
                parts = () if is_dependency(path) else tuple(path.split("/"))
                for start in range(len(parts)):
                    index.setdefault(parts[start:], []).append(path)
        return self._by_suffix[name].get(suffix, [])

    def _by_path(self, parts: Parts, roots: list[Root], code: str | None) -> Iterator[Candidate]:
        for spelling in _spellings(parts):
            suffixes = (self._ending_with(spelling[start:]) for start in range(len(spelling)))
            longest, *shorter = [paths for paths in suffixes if paths] or [[]]
            paths = next(
                (more for more in reversed(shorter) if len(more) <= MAX_CANDIDATES), longest
            )
            if len(paths) > MAX_CANDIDATES:
                paths = self._narrowed(paths, code)
            implied = (
                "/".join(folder + spelling[len(deployed) :])
                for deployed, folder in roots
                if spelling[: len(deployed)] == deployed
            )
            for path in {*paths, *(path for path in implied if path in self._tree.paths)}:
                yield _candidate(path, spelling, compiled=spelling != parts)

    def _narrowed(self, paths: list[str], code: str | None) -> list[str]:
        """Of a great many files with one name, those that hold the frame's line."""
        holding = []
        if code and self._searches_left:
            self._searches_left -= 1
            holding = sorted(set(paths).intersection(self._tree.containing([code])))
        return (holding or paths)[:MAX_CANDIDATES]

    def _in_python_package(self, parts: Parts, start: int) -> Iterator[Candidate]:
        """The whole import path must match, from the top of a package."""
        for path in self._ending_with(parts[start:])[:MAX_CANDIDATES]:
            folder = tuple(path.split("/"))[: start - len(parts)]
            if (
                folder[-1:] == ("src",)
                or "/".join((*folder, "__init__.py")) not in self._tree.paths
            ):
                root = (parts[: start + 1], (*folder, parts[start]))
                yield Candidate(path, len(parts) - start, root, installed=True)

    def _in_npm_package(self, parts: Parts, start: int) -> Iterator[Candidate]:
        """A package.json of the repository must bear the package's name."""
        end = start + (2 if parts[start].startswith("@") else 1)
        for folder in self._npm_packages.get("/".join(parts[start:end]), ()):
            for spelling in _spellings(parts[end:]) if parts[end:] else ():
                if (path := "/".join(folder + spelling)) in self._tree.paths:
                    root = (parts[:end], folder)
                    yield Candidate(path, len(parts) - start, root, spelling != parts[end:])

    @cached_property
    def _npm_packages(self) -> dict[str | None, list[Parts]]:
        folders = defaultdict(list)
        for path, content in self._tree.read_many(self._ending_with(("package.json",))):
            try:
                name = as_text(as_record(decode_json(decode(content))).get("name"))
            except Unreadable:
                continue
            folders[name].append(tuple(path.split("/")[:-1]))
        return folders


def _spellings(parts: Parts) -> Iterator[Parts]:
    """A path, and the paths of sources that a JavaScript compiler would write to it."""
    stem, _, ending = parts[-1].rpartition(".")
    if ending not in _SOURCE_ENDINGS:
        yield parts
        return
    folders = [parts[:-1]]
    built = [index for index, part in enumerate(parts[:-1]) if _BUILD_FOLDER.fullmatch(part)]
    for first, last in {(index, end) for index in built[-2:] for end in built[-2:] if index <= end}:
        above, below = parts[:first], parts[last + 1 : -1]
        folders += [(*above, "src", *below), (*above, *below)]
    for folder in folders:
        for source_ending in _SOURCE_ENDINGS[ending]:
            yield (*folder, f"{stem}.{source_ending}")


def _candidate(path: str, parts: Parts, compiled: bool) -> Candidate:
    own = tuple(path.split("/"))
    shared = 0
    while shared < min(len(own), len(parts)) and own[-1 - shared] == parts[-1 - shared]:
        shared += 1
    return Candidate(
        path, shared, (parts[: len(parts) - shared], own[: len(own) - shared]), compiled
    )
