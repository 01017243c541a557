"""Settles a resource's commands: flags over darner.toml over detection, key by key."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from darner.proof.commands.builds import build_first
from darner.proof.commands.detection import TOP, detect_in, detect_resource, detect_resources
from darner.proof.commands.ecosystems import ECOSYSTEMS, Ecosystem, ecosystem_of
from darner.proof.commands.folder import holds
from darner.proof.commands.scripts import split_checks
from darner.proof.commands.settings import Settings, suggest
from darner.proof.commands.shell import in_folder
from darner.records.problem import Problem
from darner.records.resource import Resource
from darner.records.tree import Tree

_KEYS = ("setup", "build", "test", "lint", "services", "image", "env")


def choose_resource(
    tree: Tree, path: str, settings: Sequence[Settings], flags: Settings
) -> Resource:
    """The resource that `flags.name` names, or else the one that holds `path`."""
    if flags.name is not None:
        return _named(tree, flags.name, settings, flags)
    language = ecosystem_of(path)
    holders = [entry for entry in settings if holds(entry.root or "", path)]
    entry = max(
        holders,
        key=lambda entry: (len(entry.root or ""), language in _languages(entry)),
        default=Settings(),
    )
    given = _over(entry, flags)
    if given.root is None:
        return _settle(tree, given, detect_resource(tree, path))
    preferred = _languages(given) or ([language] if language else [])
    return _settle(tree, given, detect_in(tree, given.root, preferred))


def choose_resources(tree: Tree, settings: Sequence[Settings], flags: Settings) -> list[Resource]:
    """Those of darner.toml, or else those detected. `flags.name` picks one."""
    if flags.name is not None:
        return [_named(tree, flags.name, settings, flags)]
    resources = []
    for given in (_over(entry, flags) for entry in settings or [Settings()]):
        if given.root is not None:
            detected = [detect_in(tree, given.root, _languages(given))]
        else:
            detected = detect_resources(tree) or [Resource(TOP)]
        if given.commands and len(detected) > 1:
            detected = [detect_in(tree, "", _languages(given))]
        resources += [_settle(tree, given, resource) for resource in detected]
    return resources


def _named(tree: Tree, name: str, settings: Sequence[Settings], flags: Settings) -> Resource:
    unnamed = replace(flags, name=None)
    for entry in settings:
        if entry.name == name:
            return choose_resources(tree, [entry], unnamed)[0]
    known = {each.name: each for each in choose_resources(tree, settings, Settings())}
    if name not in known:
        remedy = suggest(name, known, f"Choose from {', '.join(known)}.")
        raise Problem(f"There is no resource named {name}.", remedy)
    if len(known) == 1:
        return choose_resources(tree, settings, unnamed)[0]
    return _settle(tree, _over(next(iter(settings), Settings()), unnamed), known[name])


def _languages(given: Settings) -> list[Ecosystem]:
    return [each for each in ECOSYSTEMS if any(map(each.is_run_by, given.commands))]


def _over(entry: Settings, flags: Settings) -> Settings:
    return replace(entry, **_stated(flags))


def _stated(given: Settings) -> dict[str, Any]:
    return {key: value for key in _KEYS if (value := getattr(given, key)) is not None}


def _settle(tree: Tree, given: Settings, detected: Resource) -> Resource:
    if given.root is None and given.commands:
        detected = _from_top(detected)
        if given.setup is not None and given.test is not None:
            detected = replace(detected, name=TOP)
    if given.setup is not None and given.setup != detected.setup:
        # Another set-up may not install the linter.
        detected = replace(detected, lint=())
    stated = replace(detected, name=given.name or detected.name, **_stated(given))
    resource = build_first(split_checks(stated, tree), tree)
    return replace(
        resource,
        lint=() if given.lint == () else resource.lint,
        services=resource.services or None,
        image=resource.image or None,
    )


def _from_top(resource: Resource) -> Resource:
    """The same commands, for a shell that starts at the top of the repository."""

    def moved(commands: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(in_folder(resource.root or ".", command) for command in commands)

    setup, test, lint = map(moved, (resource.setup, resource.test, resource.lint))
    build = moved(resource.build)
    return replace(resource, root="", setup=setup, build=build, test=test, lint=lint)
