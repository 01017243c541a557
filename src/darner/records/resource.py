"""A part of a repository that is set up and tested on its own."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field

from darner.records.problem import Problem


@dataclass(frozen=True)
class Resource:
    """Shell commands run in `root`, which is "" for the top of the repository."""

    name: str
    root: str = ""
    setup: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    lint: tuple[str, ...] = ()
    services: str | None = None
    image: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    build: tuple[str, ...] = ()


def clean_root(root: str) -> str:
    """A folder from the repository's top, which itself is ""."""
    path = posixpath.normpath(root.strip().replace("\\", "/") or ".")
    if path.startswith("/") or path.split("/")[0] == ".." or not path.isprintable():
        raise Problem("The root is not a folder of a repository.", "Write one like services/api.")
    return "" if path == "." else path
