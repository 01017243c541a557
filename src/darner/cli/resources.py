"""Finds the resource that a command works on, from its flags and the checkout."""

from collections.abc import Sequence
from pathlib import Path

from darner.cli.inputs import read_input
from darner.proof.commands.choice import choose_resource, choose_resources
from darner.proof.commands.settings import FILE_NAME, MAX_MB, Settings, parse_settings
from darner.records.resource import Resource
from darner.records.tree import Tree


def resource_for(
    folder: Path,
    tree: Tree,
    path: str,
    *,
    name: str | None = None,
    setup: Sequence[str] = (),
    test: Sequence[str] = (),
    lint: Sequence[str] = (),
    services: str | None = None,
    image: str | None = None,
) -> Resource:
    """The resource with this name, or else the one that holds `path`. `folder` is the top."""
    flags = Settings(name, None, _given(setup), _given(test), _given(lint), services, image)
    return choose_resource(tree, path, _read_settings(folder, tree), flags)


def all_resources(
    folder: Path,
    tree: Tree,
    *,
    name: str | None = None,
    setup: Sequence[str] = (),
    test: Sequence[str] = (),
    lint: Sequence[str] = (),
    services: str | None = None,
    image: str | None = None,
) -> list[Resource]:
    """At least one, which has no commands when nothing is given or found."""
    flags = Settings(name, None, _given(setup), _given(test), _given(lint), services, image)
    return choose_resources(tree, _read_settings(folder, tree), flags)


def _given(commands: Sequence[str]) -> tuple[str, ...] | None:
    """`--lint ""` means none."""
    return tuple(command for command in commands if command.strip()) if commands else None


def _read_settings(folder: Path, tree: Tree) -> list[Settings]:
    """The working tree's file wins, since people try it before they commit it."""
    if (folder / FILE_NAME).exists():
        return parse_settings(read_input(str(folder / FILE_NAME), MAX_MB), tree)
    return parse_settings(tree.read(FILE_NAME), tree) if FILE_NAME in tree.paths else []
