"""What set-up commands install, and which files decide it."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from darner.proof.commands.folder import Folder, strings
from darner.proof.commands.node_project import LOCK_FILES, NodeProject
from darner.proof.commands.python_project import PythonProject
from darner.proof.commands.requirements import read_requirements
from darner.proof.commands.shell import program_words, simple_commands
from darner.proof.commands.workspaces import is_member

_PYTHON_FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "uv.lock", "uv.toml", "poetry.lock"),
    *("poetry.toml", "Pipfile", "Pipfile.lock", ".python-version"),
)
_NODE_FILES = (
    *("package.json", *LOCK_FILES, "pnpm-workspace.yaml", ".pnpmfile.cjs"),
    *(".npmrc", ".yarnrc", ".yarnrc.yml"),
)
_GO_FILES = ("go.mod", "go.sum", "go.work", "go.work.sum")
_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepublish", "prepare")
_GIT_HOOKS_ONLY = re.compile(r"(?:husky|lefthook|simple-git-hooks)(?: install)?(?: \|\| true)?|")
_OTHER_FOLDER = re.compile(r"-C|--(?:prefix|dir|cwd|directory|project)\b.*")
_PYTHON_MODULE = re.compile(r"^python[\d.]* -m ")


@dataclass
class Installs:
    """`editable` and `copied` are the tree's Python projects, by how each is installed."""

    inputs: set[str] = field(default_factory=set)
    editable: set[str] = field(default_factory=set)
    copied: set[str] = field(default_factory=set)
    builds: bool = False
    unknown: bool = False

    @property
    def reads_sources(self) -> bool:
        return self.builds or self.unknown or bool(self.copied)

    def read(self, folder: Folder, names: Sequence[str]) -> None:
        self.inputs.update(map(folder.path, folder.present(names)))


def read_installs(root: Folder, setup: Sequence[str]) -> Installs:
    installs = Installs()
    for command in setup:
        folder = root
        for step in simple_commands(command):
            words = program_words(step)
            if re.search(r"[$`*]|^\(| <", step) or not words:
                installs.unknown = True
            elif words[0] == "cd" and len(words) == 2 and not words[1].startswith(("/", "~")):
                folder = folder.enter(words[1])
            else:
                is_module = _PYTHON_MODULE.match(" ".join(words))
                _read_step(installs, folder, words[2:] if is_module else words)
    for project in (PythonProject(Folder(root.tree, path)) for path in installs.editable):
        installs.read(project.folder, _PYTHON_FILES)
        installs.inputs.update(_requirements_files(project.folder))
        installs.builds |= project.builds_sources
    return installs


def _read_step(installs: Installs, folder: Folder, words: list[str]) -> None:
    match words:
        case ["pip" | "pip3", "install", *arguments] | ["uv", "pip", "install", *arguments]:
            _pip(installs, folder, arguments)
        case ["venv", *_] | ["corepack", "enable"]:
            pass
        case [_, *options] if any(map(_OTHER_FOLDER.fullmatch, options)):
            installs.unknown = True
        case ["uv", "sync", *options] | ["poetry" | "pipenv", "install" | "sync", *options]:
            _sync(installs, PythonProject(folder), words[0], options)
        case ["npm", "install" | "i", "--global" | "-g", *names] if _are_published(names):
            pass
        case ["npm" | "pnpm" | "yarn", "ci" | "install" | "i", *options] | ["yarn", *options] if (
            all(option.startswith("-") for option in options)
        ):
            _node(installs, NodeProject(folder), options)
        case ["go", "mod", "download"]:
            modules = (path for path in folder.tree.paths if path.endswith(_GO_FILES))
            installs.inputs.update(modules)
        case _:
            installs.unknown = True


def _are_published(names: list[str]) -> bool:
    return bool(names) and all(re.fullmatch(r"(?:@[\w.-]+/)?\w[\w.@^~-]*", name) for name in names)


def _pip(installs: Installs, folder: Folder, arguments: list[str]) -> None:
    wanted = read_requirements(folder, arguments)
    installs.read(folder, ["pyproject.toml"] if "--group" in " ".join(arguments) else [])
    installs.inputs |= wanted.files & set(folder.tree.paths)
    installs.editable |= wanted.editable
    installs.copied |= wanted.copied
    installs.unknown |= any(argument.endswith((".whl", ".tar.gz")) for argument in arguments)


def _requirements_files(folder: Folder) -> set[str]:
    """setup.py and dynamic metadata often read their lists from these."""
    names = [name for name in folder.files if "requirements" in name and name.count("/") < 2]
    return {folder.path(name) for name in names if name.endswith((".txt", ".in"))}


def _sync(installs: Installs, project: PythonProject, tool: str, options: list[str]) -> None:
    top = project.uv_workspace
    globs = strings(top.tool("uv", "workspace"), "members")
    members = [project, top, *map(PythonProject, _members(top.folder, "pyproject.toml", globs))]
    installs_itself = tool != "pipenv" and not {"--no-root", "--no-install-project"} & {*options}
    for member in members:
        installs.read(member.folder, _PYTHON_FILES)
        if installs_itself and (member.is_installable or tool == "poetry"):
            kept = installs.copied if "--no-editable" in options else installs.editable
            kept.add(member.folder.root)
        for path, is_editable in member.path_dependencies.items():
            (installs.editable if is_editable else installs.copied).add(path)


def _node(installs: Installs, project: NodeProject, options: list[str]) -> None:
    top = project.top
    members = map(NodeProject, _members(top.folder, "package.json", top.member_globs))
    for member in (project, top, *members):
        installs.read(member.folder, _NODE_FILES)
        scripts = (member.scripts.get(name, "") for name in _INSTALL_SCRIPTS)
        if "--ignore-scripts" not in options:
            installs.builds |= not all(map(_GIT_HOOKS_ONLY.fullmatch, scripts))
            installs.builds |= member.folder.has("binding.gyp")
        wishes = map(str, member.dependencies.values())
        installs.builds |= any(wish.startswith(("file:", "portal:", ".")) for wish in wishes)
    # Prisma's own install script generates a client from the schema.
    installs.inputs.update(
        top.folder.path(name)
        for name in top.folder.files
        if name.startswith(("patches/", ".yarn/patches/", ".yarn/releases/", ".yarn/plugins/"))
        or name.endswith(".prisma")
    )


def _members(top: Folder, manifest: str, globs: list[str]) -> list[Folder]:
    if not globs:
        return []
    folders = (posixpath.dirname(name) for name in top.files if name.endswith(f"/{manifest}"))
    return [top.enter(name) for name in folders if is_member(name, globs)]
