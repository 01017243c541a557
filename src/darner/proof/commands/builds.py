"""Set-up never sees a fix, so tests that run compiled output have to build it first."""

import re
from dataclasses import replace

from darner.policy.files.tests import is_test
from darner.proof.commands.folder import Folder, holds, string
from darner.proof.commands.node_project import NodeProject
from darner.proof.commands.shell import in_folder, leading_folder, simple_commands
from darner.records.resource import Resource
from darner.records.tree import Tree

_OUTPUT_FOLDERS = ("dist", "build", "lib", "out")
_RUNS_NODE = re.compile(r"(?:npm|npx|pnpm|yarn|node|jest|vitest|mocha|tape?|ava)\b")
_BUILDS = re.compile(r"(?:npx )?tsc\b(?!.*--noEmit)|(?:npm|pnpm|yarn) (?:run )?(?:build|compile)\b")


def build_first(resource: Resource, tree: Tree) -> Resource:
    commands = tuple(_built_first(command, resource, tree) for command in resource.test)
    return replace(resource, test=commands)


def _built_first(command: str, resource: Resource, tree: Tree) -> str:
    way, steps = leading_folder(command)
    if not any(map(_RUNS_NODE.match, steps)):
        return command
    project = NodeProject(Folder(tree, resource.root).enter(way))
    in_setup = [step for each in resource.setup for step in simple_commands(each) if way == "."]
    scripts = [f"{project.manager.name} run build"] if "build" in project.scripts else []
    build = next(filter(_BUILDS.match, [*in_setup, *scripts]), None)
    run = " ".join([*steps, *(project.scripts.get(name, "") for name in ("pretest", "test"))])
    if build is None or _BUILDS.search(run) or not _tests_read_output(project, run):
        return command
    return in_folder(way, " && ".join([build, *steps]))


def _tests_read_output(project: NodeProject, run: str) -> bool:
    folder, tree = project.folder, project.folder.tree
    tracked = {name.partition("/")[0] for name in folder.files}
    outputs = [name for name in _OUTPUT_FOLDERS if name not in tracked]
    if any(re.search(rf" (?:\./)?['\"]?{name}/", run) for name in outputs):
        return True
    imports = [f"../{name}{end}" for name in outputs for end in "/'\""]
    if string(project.manifest, "main").removeprefix("./").partition("/")[0] in outputs:
        imports += [f"{quote}{up}{quote}" for up in ("..", "../") for quote in "'\""]
    readers = tree.containing(imports) if imports else []
    return any(holds(folder.root, path) and is_test(path, tree) for path in readers)
