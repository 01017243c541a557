"""A part of a repository that is set up and tested on its own."""

from collections.abc import Mapping
from dataclasses import dataclass, field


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
