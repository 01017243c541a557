"""What detection learns about one project."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Found:
    """`packages` are the names of what `setup` installs."""

    setup: tuple[str, ...] = ()
    test: tuple[str, ...] = ()
    lint: tuple[str, ...] = ()
    packages: Set[str] = frozenset()
    env: Mapping[str, str] = field(default_factory=dict)
    build: tuple[str, ...] = ()
