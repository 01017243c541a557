"""Opens a checkout for work: its commit, its resources and a sandbox to run them in."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from darner.cli.folders import cache_folder
from darner.cli.resources import all_resources, resource_for
from darner.errors.mapping import map_error
from darner.git.history import identity, latest_tag
from darner.git.repository import Repository
from darner.proof.baselines import BaselineCache
from darner.proof.workshop import Workshop
from darner.records.event import Event, MappedError
from darner.records.excerpts import one_line, some_of
from darner.records.problem import Problem
from darner.records.resource import Resource
from darner.redaction.environment import secret_values
from darner.redaction.redactor import Redactor
from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Limits
from darner.sandbox.network import Network


@dataclass(frozen=True, kw_only=True)
class Commands:
    """The flags that override darner.toml and detection."""

    name: str | None = None
    setup: Sequence[str] | None = None
    test: Sequence[str] | None = None
    lint: Sequence[str] | None = None
    services: str | None = None
    image: str | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class Isolation:
    """The flags that shape the sandbox."""

    backend: Literal["auto", "bubblewrap", "docker", "podman"] = "auto"
    hosts: Sequence[str] | None = None
    no_network: bool = False
    seconds: float = Limits.seconds
    memory_mb: int = Limits.memory_mb


def own_redactor() -> Redactor:
    """Knows the secrets in darner's own environment, the model's key among them."""
    return Redactor(secret_values(os.environ), cache=cache_folder())


class Checkout:
    """Everything is read from the commit at HEAD, never from the working tree."""

    def __init__(self, folder: Path, commands: Commands) -> None:
        self.repository = Repository.containing(folder)
        self.head = self.repository.head()
        self.tree = self.repository.tree(self.head)
        self._commands = commands
        self.resource_of: Callable[[str], Resource] = cache(self._resource_of)

    def _resource_of(self, path: str) -> Resource:
        return resource_for(self.repository.folder, self.tree, path, **self._commands.given)

    def resources(self) -> list[Resource]:
        return all_resources(self.repository.folder, self.tree, **self._commands.given)

    def locate(self, event: Event) -> MappedError:
        if error := map_error(event, self.tree):
            return error
        files = [
            frame.file for raised in reversed(event.chain) for frame in reversed(raised.frames)
        ]
        named = some_of([one_line(file, 80) for file in dict.fromkeys(files)], 3)
        raise Problem(
            f"No frame of the error is in {self.repository.folder}"
            + (f"; it names {named}." if named else ", since it has no stack trace."),
            "Name the checkout that was deployed with --repo, or give --source-maps for a bundle.",
        )

    def workshop(self, isolation: Isolation, resources: Sequence[Resource]) -> Workshop:
        folder = cache_folder()
        sandbox = open_sandbox(
            folder,
            backend=isolation.backend,
            network=Network(enabled=not isolation.no_network, hosts=tuple(isolation.hosts or ())),
            needs_image=any(resource.image for resource in resources),
        )
        return Workshop(
            sandbox,
            self.tree,
            self.resource_of,
            BaselineCache(folder / "baselines"),
            Limits(seconds=isolation.seconds, memory_mb=isolation.memory_mb),
            tag=latest_tag(self.repository, self.head),
            scope=identity(self.repository, self.head),
        )
