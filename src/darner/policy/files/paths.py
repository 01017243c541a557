"""The parts of a path in a tree, and sets of paths given by name."""

import fnmatch
import re
from dataclasses import dataclass
from functools import cached_property


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    """The name without its last extension."""
    name = name_of(path)
    return name.rpartition(".")[0] or name


def extension_of(path: str) -> str:
    _, dot, extension = name_of(path).rpartition(".")
    return extension.lower() if dot else ""


def folder_names(path: str) -> list[str]:
    return path.split("/")[:-1]


def folders_above(path: str) -> list[str]:
    """As prefixes, nearest first: `a/b/c.py` gives `a/b/`, `a/` and the empty root."""
    ends = [index + 1 for index, char in enumerate(path) if char == "/"]
    return [*(path[:end] for end in reversed(ends)), ""]


@dataclass(frozen=True)
class PathSet:
    """Files with one of the `names`, or anywhere under one of the `folders`, in any case.

    Both are lowercase and split at spaces. A name may hold wildcards.
    """

    names: str = ""
    folders: str = ""

    @cached_property
    def _names(self) -> re.Pattern[str]:
        return re.compile("|".join(map(fnmatch.translate, self.names.split())) or "(?!)")

    def __contains__(self, path: str) -> bool:
        lower = f"/{path.lower()}"
        if self._names.match(name_of(lower)):
            return True
        return any(f"/{folder}/" in lower for folder in self.folders.split())
