"""Reads the files that mark a project and say what it installs."""

import configparser
import io
import json
import tomllib
from collections.abc import Callable, Mapping
from typing import Any

from darner.policy.files.paths import extension_of, folders_above, name_of
from darner.records.tree import Tree, decode

_PROJECT_FILES = ("package.json", "pyproject.toml", "setup.py", "setup.cfg", "go.mod", "Gemfile")
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
# Dotted keys whose values decide what is installed, or run while it is.
_INSTALLING = {
    "package.json": (
        " ".join(_DEPENDENCY_KEYS) + " bundledDependencies bundleDependencies dependenciesMeta "
        "peerDependenciesMeta trustedDependencies patchedDependencies overrides resolutions pnpm "
        "workspaces catalog catalogs packageManager engines devEngines volta os cpu libc bin "
        "gypfile installConfig scripts.preinstall scripts.install scripts.postinstall "
        "scripts.prepublish scripts.preprepare scripts.prepare scripts.postprepare "
        "scripts.dependencies scripts.pnpm:devPreinstall"
    ),
    "pyproject.toml": (
        "build-system dependency-groups project.dependencies project.optional-dependencies "
        "project.requires-python project.dynamic tool.uv tool.pdm tool.pixi tool.rye tool.flit "
        "tool.hatch tool.setuptools tool.poetry.dependencies tool.poetry.dev-dependencies "
        "tool.poetry.group tool.poetry.extras tool.poetry.source tool.poetry.build "
        "tool.poetry.requires-plugins"
    ),
    "setup.cfg": (
        "options.install_requires options.setup_requires options.tests_require "
        "options.python_requires options.dependency_links options.cmdclass extras easy_install"
    ),
}


def project_of(path: str, tree: Tree) -> str:
    """The prefix of the nearest folder with a manifest, or else of the root."""
    for folder in folders_above(path):
        if any(folder + name in tree.paths for name in _PROJECT_FILES):
            return folder
    return ""


def read_package(project: str, tree: Tree) -> Mapping[str, Any]:
    """A project's package.json; empty when it has none that parses."""
    path = project + "package.json"
    return (parse_manifest(path, tree.read(path)) if path in tree.paths else None) or {}


def package_dependencies(package: Mapping[str, Any]) -> set[str]:
    groups = (package.get(key) for key in _DEPENDENCY_KEYS)
    return {name for group in groups if isinstance(group, dict) for name in group}


def what_installs(path: str, content: bytes | None) -> list[object] | None:
    """The part of a manifest that decides installs; None when it can't be told apart."""
    keys = _INSTALLING.get(name_of(path))
    if keys is None or content is None or (manifest := parse_manifest(path, content)) is None:
        return None
    if name_of(path) == "setup.cfg":
        manifest = _as_setuptools_reads(manifest)
    return [value_at(manifest, *key.split(".")) for key in keys.split()]


def value_at(value: Any, *keys: str) -> Any:
    """None where a key is missing, or what should hold it is no table."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def parse_manifest(path: str, content: bytes) -> dict[str, Any] | None:
    """A package.json, pyproject.toml or setup.cfg. Like each below, None when it does not parse."""
    parse: dict[str, Callable[[str], dict[str, Any] | None]]
    parse = {"json": parse_json, "toml": parse_toml, "cfg": parse_ini}
    return parse[extension_of(path)](decode(content))


def parse_json(text: str) -> dict[str, Any] | None:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def parse_toml(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return None


def parse_ini(text: str, strict: bool = True) -> dict[str, Any] | None:
    """Unless `strict`, a key may be set twice, and the last one counts."""
    parser = configparser.RawConfigParser(strict=strict)
    try:
        # Tools open it as a text file, where a lone carriage return ends a line too.
        parser.read_file(io.StringIO(text, newline=None))
    except configparser.Error:
        return None
    return {name: dict(parser[name]) for name in parser.sections()}


def _as_setuptools_reads(sections: dict[str, Any]) -> dict[str, Any]:
    options = {key.replace("-", "_"): value for key, value in sections.get("options", {}).items()}
    return {**sections, "options": options, "extras": sections.get("options.extras_require")}
