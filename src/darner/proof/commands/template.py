"""Writes darner.toml for a person to read and change."""

import json
from collections.abc import Mapping, Sequence

import tomlkit

from darner.proof.commands.services import Service, start_all
from darner.records.resource import Resource

_HEADER = """\
# How darner sets up and tests this repository. Check it with `darner doctor`.
#
# Commands run by sh in a sandbox, in `root`. Only `setup` has the network.
# A key left out is detected; an empty list means none.
"""
_HINTS = {
    "setup": "# Nothing to install was found.",
    "build": "",
    "test": "# No tests were found, so a fix is proven by a script instead.",
    "lint": "",
}


def write_settings(
    resources: Sequence[Resource], possible: Mapping[str, Sequence[Service]] | None = None
) -> str:
    """`possible` services, by resource name, are written as comments."""
    sections = [_HEADER]
    for resource in resources:
        lines = _lines(resource, (possible or {}).get(resource.name, ()), len(resources) > 1)
        sections.append("".join(f"{line}\n" for line in lines if line))
    return "\n".join(sections)


def _lines(resource: Resource, possible: Sequence[Service], is_table: bool) -> list[str]:
    lines = [f"[resources.{tomlkit.key(resource.name).as_string()}]"] if is_table else []
    if is_table or resource.root:
        lines.append(f"root = {_quote(resource.root or '.')}")
    for key, hint in _HINTS.items():
        commands = getattr(resource, key)
        lines += [_commands(key, commands)] if commands else [hint, f"# {key} = []"]
    if resource.image:
        lines.append(f"image = {_quote(resource.image)}")
    if resource.services:
        lines.append("# Starts before the tests, inside their sandbox.")
    lines += _services(resource.services, resource.env)
    if possible:
        titles = " or ".join(service.title for service in possible)
        action = "add these to the above" if resource.services else "uncomment these"
        lines.append(f"# If the tests need {titles}, {action}:")
        lines += [f"# {line}" for line in "\n".join(_services(*start_all(possible))).split("\n")]
    return lines


def _services(command: str | None, env: Mapping[str, str]) -> list[str]:
    lines = [f"services = {_quote(command)}"] if command else []
    return lines + [f"env.{name} = {_quote(value)}" for name, value in env.items()]


def _commands(key: str, commands: Sequence[str]) -> str:
    if len(commands) == 1:
        return f"{key} = {_quote(commands[0])}"
    return f"{key} = [\n" + "".join(f"  {_quote(command)},\n" for command in commands) + "]"


def _quote(text: str) -> str:
    is_readable = text.replace("\n", "").isprintable()
    if "\n" in text and is_readable and "'''" not in text:
        return f"'''\n{text}'''"
    # JSON's escapes are TOML's too, but TOML also wants DEL escaped.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
