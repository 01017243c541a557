"""What a back end is asked for: a box of mounts with no network, around one command line."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol
from uuid import uuid4

from darner.records.problem import Problem
from darner.sandbox.interface import FILES, WORK, Environment, Limits

ENV = "/env"
HOME = "/home/darner"
BUILD_CACHE = "/cache"
OWN = "/.darner"
"""Holds what darner itself needs inside."""

HIDDEN = ("/usr/etc", "/usr/local/etc", "/usr/src", "/usr/local/src", "/usr/local/var")
"""npm keeps registry tokens in the first two, and people keep checkouts in the others."""

HOSTNAME = "sandbox"
MB = 2**20

# Debian reserves this id and gives it to no account, unlike `nobody`, which daemons share.
_UNUSED_ID = 65533


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    writable: bool = False


@dataclass(frozen=True)
class Tools:
    """The toolchains or the image for an environment. `id` changes whenever they do."""

    id: str = ""
    mounts: tuple[Mount, ...] = ()
    path: tuple[str, ...] = ()
    python: str = "python3"
    image: str = ""


@dataclass(frozen=True)
class Box:
    """`scratch` gives each empty, writable folder its size in bytes. Overlays drop their writes."""

    tools: Tools = field(default_factory=Tools)
    limits: Limits = field(default_factory=Limits)
    mounts: tuple[Mount, ...] = ()
    overlays: tuple[Mount, ...] = ()
    scratch: Mapping[str, int] = field(default_factory=dict)
    name: str = field(default_factory=lambda: f"darner-{uuid4().hex}")

    @property
    def process_cap(self) -> int:
        """For the kernel. It lies above the limit, so that the watch sees the limit passed."""
        return self.limits.processes + 64


class NotInstalled(Problem):
    """A back end's program is missing, which is not the same as broken."""


class Engine(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def has_overlays(self) -> bool: ...

    async def tools(self, environment: Environment) -> Tools: ...

    def command_line(self, box: Box, inner: Sequence[str]) -> list[str]:
        """Runs `inner` as process 1 of the box, with stdin, stdout and stderr passed through."""

    def client_environment(self) -> dict[str, str]:
        """The variables that the command line is started with."""

    async def destroy(self, box: Box) -> None:
        """Remove what is left of a box that had to be killed."""


def is_root() -> bool:
    return os.geteuid() == 0


def sandbox_user() -> tuple[int, int]:
    """The user and group that sandboxed code runs as."""
    return (_UNUSED_ID, _UNUSED_ID) if is_root() else (os.geteuid(), os.getegid())


def shown_at(path: Path) -> str:
    """Where a host path appears inside: in the same place, unless the sandbox uses that."""
    taken = (WORK, FILES, ENV, HOME, BUILD_CACHE, "/tmp", "/var/tmp", "/var/run", *HIDDEN)
    return f"{OWN}/host{path}" if any(map(path.is_relative_to, taken)) else str(path)


def holds_home(folder: Path) -> bool:
    return Path.home().resolve().is_relative_to(folder.resolve())
