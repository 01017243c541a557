"""Reads the files that mark a project and say what it installs."""

import configparser
import json
import tomllib
from collections.abc import Mapping
from typing import Any

from darner.policy.files.paths import folders_above, name_of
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
    return (_parse(path, tree.read(path)) if path in tree.paths else None) or {}


def package_dependencies(package: Mapping[str, Any]) -> set[str]:
    groups = (package.get(key) for key in _DEPENDENCY_KEYS)
    return {name for group in groups if isinstance(group, dict) for name in group}


def what_installs(path: str, content: bytes | None) -> list[object] | None:
    """The part of a manifest that decides installs; None when it can't be told apart."""
    keys = _INSTALLING.get(name_of(path))
    if keys is None or content is None or (manifest := _parse(path, content)) is None:
        return None
    return [value_at(manifest, key) for key in keys.split()]


def value_at(value: object, dotted_key: str) -> object:
    for key in dotted_key.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _parse(path: str, content: bytes) -> dict[str, Any] | None:
    parse = {"package.json": json.loads, "pyproject.toml": tomllib.loads, "setup.cfg": _parse_ini}
    try:
        manifest = parse[name_of(path)](decode(content))  # type: ignore[operator]
    except (ValueError, RecursionError, configparser.Error):
        return None
    return manifest if isinstance(manifest, dict) else None


def _parse_ini(text: str) -> dict[str, Any]:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    sections = {name: dict(section) for name, section in parser.items()}
    options = {key.replace("-", "_"): value for key, value in sections.get("options", {}).items()}
    return {**sections, "options": options, "extras": sections.get("options.extras_require")}
