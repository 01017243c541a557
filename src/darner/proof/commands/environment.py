"""Turns a resource into what a sandbox needs in order to set it up."""

import posixpath

from darner.proof.commands.ecosystems import ECOSYSTEMS, Ecosystem, ecosystem_of
from darner.proof.commands.folder import Folder
from darner.proof.commands.installs import Installs, read_installs
from darner.proof.commands.python_project import PythonProject
from darner.proof.commands.shell import leading_folder
from darner.proof.commands.versions import wanted_version
from darner.records.resource import Resource
from darner.records.tree import Tree
from darner.sandbox.interface import WORK, Environment, Runtime


def environment_for(
    resource: Resource, tree: Tree, *, path: str | None = None, tag: str | None = None
) -> Environment:
    """`path` is the culprit or a changed file: it names the runtime when the commands do not."""
    root = Folder(tree, resource.root)
    project = root.enter(leading_folder(resource.test[0])[0]) if resource.test else root
    names = [ecosystem.name for ecosystem in _ecosystems(resource, project, path)]
    installs = read_installs(root, resource.setup)
    variables = dict(resource.env)
    if "python" in names and (folders := _import_path(PythonProject(project), installs)):
        given = [variables["PYTHONPATH"]] if "PYTHONPATH" in variables else []
        variables["PYTHONPATH"] = ":".join([*given, *folders])
    return Environment(
        root=resource.root,
        setup=resource.setup,
        runtimes=tuple(Runtime(name, wanted_version(name, project)) for name in names),
        inputs=None if installs.reads_sources else tuple(sorted(installs.inputs)),
        variables=variables,
        tag=tag,
        image=resource.image,
    )


def _ecosystems(resource: Resource, folder: Folder, path: str | None) -> list[Ecosystem]:
    commands = (*resource.setup, *resource.build, *resource.test, *resource.lint)
    needed = {each for each in ECOSYSTEMS if any(map(each.is_run_by, commands))}
    # `make test` could run anything that the folder has a manifest for.
    if not needed or any(not any(each.is_run_by(c) for each in needed) for c in resource.test):
        needed |= {each for each in ECOSYSTEMS if each.is_project(folder)}
    if path and not (needed and resource.test) and (language := ecosystem_of(path)):
        needed.add(language)
    return [ecosystem for ecosystem in ECOSYSTEMS if ecosystem in needed]


def _import_path(project: PythonProject, installs: Installs) -> list[str]:
    """The folders that must come first, so that tests import the patched files and not a copy
    that set-up installed."""
    folder = project.folder
    copied = [PythonProject(Folder(folder.tree, root)) for root in sorted(installs.copied)]
    sources = [other.sources for other in copied if other.is_installable]
    if folder.root not in installs.editable:
        may_be_copied = installs.unknown and project.is_installable
        sources += [project.sources] if may_be_copied or project.sources != folder else []
    paths = (posixpath.normpath(posixpath.join(WORK, source.root)) for source in sources)
    return list(dict.fromkeys(paths))
