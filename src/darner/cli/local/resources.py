"""The settings that choose a command's resources: its flags, and the checkout's darner.toml."""

from collections.abc import Sequence
from pathlib import Path

from darner.cli.inputs import read_input
from darner.cli.option_groups import Commands
from darner.proof.commands.settings import (
    FILE_NAME,
    MAX_MB,
    Settings,
    committed_settings,
    parse_settings,
)
from darner.records.tree import Tree


def flag_settings(flags: Commands) -> Settings:
    setup, build, test, lint = map(_given, (flags.setup, flags.build, flags.test, flags.lint))
    services, image = flags.services, flags.image
    return Settings(flags.resource, None, setup, test, lint, services, image, build=build)


def _given(commands: Sequence[str] | None) -> tuple[str, ...] | None:
    """`--lint ""` means none."""
    return tuple(command for command in commands if command.strip()) if commands else None


def file_settings(folder: Path, tree: Tree) -> list[Settings]:
    """The working tree's file wins, since people try it before they commit it."""
    if (folder / FILE_NAME).exists():
        return parse_settings(read_input(str(folder / FILE_NAME), MAX_MB), tree)
    return committed_settings(tree)
