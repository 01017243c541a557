"""The links at the side of every page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection


@dataclass(frozen=True)
class Entry:
    """`path` follows the project's own, as `/runs` does. `key` is the letter to press after G.

    `main` is the sidebar. The other sections are the groups of the settings.
    """

    section: Literal["main", "Project", "Connections", "Access", "Instance"]
    order: int
    title: str
    path: str
    icon: str = ""
    key: str = ""
    for_operator: bool = False
    count: Callable[[Connection, str], int] | None = None
