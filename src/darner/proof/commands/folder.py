"""One folder of a tree, and the manifests in it. A missing or broken manifest reads as empty."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from darner.policy.files.manifests import parse_ini, parse_json, parse_toml, value_at
from darner.records.tree import Tree, decode, read_text

_BORROWED = (
    r"fixtures?|__fixtures__|testdata|_?vendor|vendored|third[_-]party|node_modules|site-packages"
)
_SHOWN = r"docs?|examples?|samples?|demos?|benchmarks?|templates?"
_ASIDE = re.compile(rf"(?:^|/)(?:\.[^/]+|venv|{_BORROWED}|{_SHOWN})/")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|specs?|testing)/")


def aside_folder(path: str) -> str | None:
    """The folder of examples, fixtures, docs or others' code that holds this path."""
    found = _ASIDE.search(path)
    return path[: found.end() - 1] if found else None


def in_test_folder(path: str) -> bool:
    return bool(_TEST_FOLDER.search(path))


def is_borrowed(path: str) -> bool:
    """A manifest among tests, fixtures or vendored code is data. An example may be deployed."""
    return in_test_folder(path) or bool(re.search(rf"(?:^|/)(?:{_BORROWED})/", path))


def holds(root: str, path: str) -> bool:
    return not root or path == root or path.startswith(root + "/")


def table(value: Any, *keys: str) -> dict[str, Any]:
    return found if isinstance(found := value_at(value, *keys), dict) else {}


def string(value: Any, *keys: str) -> str:
    return found if isinstance(found := value_at(value, *keys), str) else ""


def strings(value: Any, *keys: str) -> list[str]:
    """A list's strings, or a string's lines, as INI files write lists."""
    found = value_at(value, *keys)
    items = found.splitlines() if isinstance(found, str) else found
    return [i for i in items if isinstance(i, str) and i] if isinstance(items, list) else []


@dataclass(frozen=True)
class Folder:
    """`root` is "" for the top. Names given to methods are relative to the folder."""

    tree: Tree
    root: str = ""

    def path(self, name: str) -> str:
        path = posixpath.normpath(posixpath.join(self.root, name))
        return "" if path == "." else path

    def enter(self, name: str) -> "Folder":
        return Folder(self.tree, self.path(name))

    def way_to(self, other: "Folder") -> str:
        return posixpath.relpath("/" + other.root, "/" + self.root)

    def upwards(self) -> Iterator["Folder"]:
        """This folder, then each one above it."""
        yield self
        root = self.root
        while root := root.rpartition("/")[0]:
            yield Folder(self.tree, root)
        if self.root:
            yield Folder(self.tree)

    def has(self, *names: str) -> bool:
        return any(self.path(name) in self.tree.paths for name in names)

    def present(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self.has(name)]

    @cached_property
    def files(self) -> list[str]:
        """Every file at any depth."""
        if not self.root:
            return list(self.tree.paths)
        prefix = self.root + "/"
        return [path[len(prefix) :] for path in self.tree.paths if path.startswith(prefix)]

    def text(self, name: str) -> str:
        return read_text(self.tree, self.path(name)).replace("\r\n", "\n") if self.has(name) else ""

    def texts(self, names: Iterable[str]) -> list[str]:
        return [decode(content) for _, content in self.tree.read_many(map(self.path, names))]

    def toml(self, name: str) -> dict[str, Any]:
        return parse_toml(self.text(name)) or {}

    def json(self, name: str) -> dict[str, Any]:
        return parse_json(self.text(name)) or {}

    def ini(self, name: str) -> dict[str, Any]:
        return parse_ini(self.text(name), strict=False) or {}
