"""Reads darner.toml. It holds commands and resources, and nothing that grants authority."""

import posixpath
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from darner.proof.commands.folder import Folder
from darner.records.problem import Problem
from darner.records.statuses import ResourceType
from darner.records.tree import Tree, decode

FILE_NAME = "darner.toml"
MAX_MB = 1

_TYPES = tuple(ResourceType)
_KEYS = ("root", "setup", "build", "test", "lint", "services", "image", "env", "type")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_IMAGE = re.compile(r"(?:\w[\w.:/@-]*)?")


@dataclass(frozen=True)
class Settings:
    """What a person said about one resource. None is left to detection; empty means none."""

    name: str | None = None
    root: str | None = None
    setup: tuple[str, ...] | None = None
    test: tuple[str, ...] | None = None
    lint: tuple[str, ...] | None = None
    services: str | None = None
    image: str | None = None
    env: Mapping[str, str] | None = None
    type: str | None = None
    build: tuple[str, ...] | None = None

    @property
    def commands(self) -> list[str]:
        services = [self.services] if self.services else None
        given = (self.setup, self.build, self.test, self.lint, services)
        return [command for commands in given for command in commands or ()]


def committed_settings(tree: Tree) -> list[Settings]:
    return parse_settings(tree.read(FILE_NAME), tree) if FILE_NAME in tree.paths else []


def parse_settings(content: bytes, tree: Tree) -> list[Settings]:
    """One entry for each `[resources.NAME]`, or a nameless one for keys at the top level."""
    if len(content) > MAX_MB * 2**20:
        raise Problem(
            f"{FILE_NAME} is larger than {MAX_MB} MB.", "Move long commands into scripts."
        )
    try:
        document = tomllib.loads(decode(content))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Problem(
            f"{FILE_NAME} is not valid TOML: {error}.",
            'Put text in quotes, as in test = "npm test", and save the file as UTF-8.',
        ) from None
    _check_keys(document, (*_KEYS, "resources"), "")
    if "resources" not in document:
        return [_entry(None, document, tree)] if document else []
    resources = document.pop("resources")
    if document:
        raise _wrong(next(iter(document)), "stands beside [resources]", "Move it into a resource.")
    if not isinstance(resources, dict) or not all(isinstance(r, dict) for r in resources.values()):
        raise _wrong("resources", "must hold one table for each name", "Write [resources.NAME].")
    return [_entry(name, keys, tree) for name, keys in resources.items()]


def suggest(word: str, known: Iterable[str], otherwise: str) -> str:
    close = get_close_matches(word.lower(), list(known), n=1)
    return f"Did you mean {close[0]}?" if close else otherwise


def _wrong(key: str, fault: str, remedy: str) -> Problem:
    return Problem(f"In {FILE_NAME}, {key} {fault}.", remedy)


def _check_keys(keys: Iterable[str], known: tuple[str, ...], prefix: str) -> None:
    for key in keys:
        if key not in known:
            remedy = suggest(key, known, f"The keys are {', '.join(known)}.")
            raise _wrong(prefix + key, "is not a setting", remedy)


def _entry(name: str | None, keys: dict[str, Any], tree: Tree) -> Settings:
    prefix = "" if name is None else f"resources.{name}."
    _check_keys(keys, _KEYS, prefix)
    values: dict[str, Any] = {}
    for key, value in keys.items():
        match key:
            case "setup" | "build" | "test" | "lint":
                values[key] = _commands(prefix + key, value)
            case "services":
                values[key] = " &&\n".join(_commands(prefix + key, value))
            case "env":
                values[key] = _variables(prefix + key, value)
            case "root":
                values[key] = _root(prefix + key, value, tree)
            case "image" if not (isinstance(value, str) and _IMAGE.fullmatch(value)):
                raise _wrong(prefix + key, "is not an image's name", 'Write one like "node:22".')
            case "type" if value not in _TYPES:
                remedy = suggest(str(value), _TYPES, f"Choose from {', '.join(_TYPES)}.")
                raise _wrong(prefix + key, f"cannot be {value!r}", remedy)
            case _:
                values[key] = value
    if name is not None:
        values.setdefault("root", name if Folder(tree, name).files else "")
    return Settings(name, **values)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and "\0" not in value


def _commands(key: str, value: Any) -> tuple[str, ...]:
    commands = value if isinstance(value, list) else [value]
    if not all(map(_is_text, commands)):
        raise _wrong(key, "must be a command or a list of commands", "Put each in quotes.")
    if any("\xa0" in command for command in commands):
        raise _wrong(key, "has a no-break space", "Type a plain space in its place.")
    return tuple(filter(None, (command.strip() for command in commands)))


def _variables(key: str, value: Any) -> dict[str, str]:
    if not isinstance(value, dict):
        raise _wrong(key, "must be a table", 'Write env = { NAME = "value" }.')
    for name, text in value.items():
        if not _VARIABLE.fullmatch(name):
            raise _wrong(f"{key}.{name}", "is not a variable's name", "Use letters, digits and _.")
        if not _is_text(text):
            raise _wrong(f"{key}.{name}", "must be text", "Put the value in quotes.")
        if name in ("setup", "build", "test", "lint", "services", "root", "image"):
            raise _wrong(f"{key}.{name}", "is a setting, not a variable", "Move it above [env].")
    return value


def _root(key: str, value: Any, tree: Tree) -> str:
    if not _is_text(value):
        raise _wrong(key, "must be a folder's path", 'Write one like "services/api".')
    root = Folder(tree).path(value.replace("\\", "/"))
    if root.startswith("/") or root.split("/")[0] == "..":
        raise _wrong(key, "leaves the repository", "Give a path from the repository's top.")
    if root and not Folder(tree, root).files:
        parent, depth = posixpath.dirname(root), root.count("/") + 1
        inside = (path.split("/") for path in tree.paths if path.startswith(parent))
        folders = {"/".join(parts[:depth]) for parts in inside if len(parts) > depth}
        remedy = suggest(root, folders, "Give a committed folder's path from the repository's top.")
        raise _wrong(key, f"names {value!r}, which is not a folder of this commit", remedy)
    return root
