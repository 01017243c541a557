"""The commands that install a Python project and what its tests need."""

import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass

from darner.policy.files.manifests import value_at
from darner.proof.commands.folder import strings, table
from darner.proof.commands.python_project import PythonProject
from darner.proof.commands.requirements import package_names, read_requirements

_TEST = ("test", "tests", "testing")
_DEVELOPMENT = ("dev", "develop", "development", "local")
_PRODUCTION = ("base", "common", "main", "prod", "production")
_FILE_NAMES = (
    *("requirements-{}.txt", "requirements_{}.txt", "requirements.{}.txt", "requirements/{}.txt"),
    *("{}-requirements.txt", "{}_requirements.txt", "{}/requirements.txt"),
)
_TOX_CONDITION = re.compile(r"[\w!{},.-]+:\s|.*\{")

# Installers live outside the project's virtualenv, where a sync cannot remove or downgrade them.
_GET_UV = "pip install --prefix /env uv"


def _get_tool(name: str) -> str:
    return f"python -m venv /env/{name} && /env/{name}/bin/pip install {name}"


@dataclass(frozen=True)
class Setup:
    """`packages` are those that the commands install by name. `add` installs one more."""

    commands: tuple[str, ...]
    packages: set[str]
    add: str = "pip install"


def python_setup(project: PythonProject) -> Setup:
    folder, top = project.folder, project.uv_workspace
    if top.folder.has("uv.lock"):
        return _uv(project, top)
    if folder.has("poetry.lock") or project.tool("poetry"):
        return _poetry(project)
    if folder.has("Pipfile"):
        return _pipenv(project)
    if "project" in project.pyproject and top.tool("uv").keys() - {"pip"}:
        return _uv(project, top)
    return _pip(project)


def _named(names: Collection[str], wanted: Collection[str]) -> list[str]:
    return [name for name in wanted if name in names]


def _test_extras(project: PythonProject) -> list[str]:
    return _named(project.extras, _TEST) or _named(project.extras, _DEVELOPMENT)


def _declared(project: PythonProject, extras: list[str], groups: list[str]) -> set[str]:
    lines = [line for extra in extras for line in project.extras.get(extra, ())]
    lines += [line for group in groups for line in project.groups.get(group, ())]
    return package_names([*project.dependencies, *lines])


def _options(option: str, values: list[str]) -> str:
    return "".join(f" {option} {shlex.quote(value)}" for value in values)


def _uv(project: PythonProject, top: PythonProject) -> Setup:
    extras = _test_extras(project)
    groups = _named(project.groups | top.groups, _TEST)
    command = "uv sync --frozen" if top.folder.has("uv.lock") else "uv sync"
    command += " --all-packages" if "workspace" in top.tool("uv") else ""
    packages = set()
    for member in (project, top):
        defaults = strings(member.tool("uv"), "default-groups") or ["dev"]
        defaults = list(member.groups) if defaults == ["all"] else defaults
        packages |= _declared(member, extras, [*groups, *defaults])
        packages |= package_names(strings(member.tool("uv"), "dev-dependencies"))
    command += _options("--extra", extras) + _options("--group", groups)
    return Setup((_GET_UV, command), packages, add="uv pip install")


def _poetry(project: PythonProject) -> Setup:
    groups = project.tool("poetry", "group")
    optional = [name for name in groups if value_at(groups, name, "optional")]
    wanted = _named(optional, _TEST) or _named(optional, _DEVELOPMENT)
    installed = [name for name in groups | project.groups if name not in optional] + wanted
    extras = _test_extras(project)
    packages = _declared(project, extras, installed)
    packages |= package_names(project.tool("poetry", "dev-dependencies"))
    for name in installed:
        packages |= package_names(table(groups, name, "dependencies"))
    command = "/env/poetry/bin/poetry install" + _options("--with", wanted)
    command += _options("--extras", extras) + ("" if _poetry_has_package(project) else " --no-root")
    return Setup((_get_tool("poetry"), command), packages)


def _poetry_has_package(project: PythonProject) -> bool:
    """Poetry 2 fails on an application whose name is not also a package's."""
    name = value_at(project.pyproject, "project", "name") or project.tool("poetry").get("name")
    module = re.sub(r"[-.]", "_", str(name)).lower()
    places = (f"{src}{module}{end}" for src in ("", "src/") for end in (".py", "/__init__.py"))
    return "packages" in project.tool("poetry") or project.folder.has(*places)


def _pipenv(project: PythonProject) -> Setup:
    pipfile = project.folder.toml("Pipfile")
    verb = "sync" if project.folder.has("Pipfile.lock") else "install"
    packages = package_names([*table(pipfile, "packages"), *table(pipfile, "dev-packages")])
    return Setup((_get_tool("pipenv"), f"/env/pipenv/bin/pipenv {verb} --dev"), packages)


def _pip(project: PythonProject) -> Setup:
    # A development list drags in linters and release tools, so it serves only when no other does.
    files, loose = _tox_dependencies(project)
    has_test_list = (
        files
        or _files(project, _TEST)
        or _named(project.extras | project.groups, _TEST)
        or "pytest" in package_names(loose)
    )
    kinds = _TEST if has_test_list else _DEVELOPMENT
    base = project.folder.present(["requirements.txt"]) or _files(project, _PRODUCTION)[:1]
    files = _not_included(project, [*base, *files, *_files(project, kinds)])
    tox_extras = strings(project.folder.ini("tox.ini"), "testenv", "extras")
    extras = _named(project.extras, dict.fromkeys([*kinds, *tox_extras]))
    groups = _named(project.groups, kinds)
    loose += strings(project.setup_py, "tests_require")

    # One command a file: pip refuses to mix a file that has hashes with anything that has none.
    commands = [f"pip install -r {shlex.quote(name)}" for name in files]
    commands += _install_project(project, extras, groups)
    commands += [f"pip install {shlex.join(loose)}"] if loose else []
    listed = read_requirements(project.folder, [f"-r{name}" for name in files]).names
    packages = listed | package_names(loose) | _declared(project, extras, groups)
    return Setup(tuple(commands), packages)


def _install_project(project: PythonProject, extras: list[str], groups: list[str]) -> list[str]:
    commands = []
    if project.is_installable:
        target = f".[{','.join(extras)}]" if extras else "."
        commands += [f"pip install -e {shlex.quote(target)}"]
    elif strings(project.pyproject, "project", "dependencies") or extras:
        # pip cannot install a project's dependencies without building the project.
        options = _options("--extra", extras) + _options("--group", groups)
        return [_GET_UV, f"uv pip install -r pyproject.toml{options}"]
    if groups:
        commands += ["pip install 'pip>=25.1'", "pip install" + _options("--group", groups)]
    return commands


def _files(project: PythonProject, kinds: Collection[str]) -> list[str]:
    return project.folder.present(name.format(kind) for kind in kinds for name in _FILE_NAMES)


def _not_included(project: PythonProject, files: list[str]) -> list[str]:
    """Without the files that a later one pulls in with `-r`."""
    kept: list[str] = []
    for name in files:
        included = re.findall(r"^-r ?(\S+)", project.folder.text(name), re.M)
        paths = {project.folder.enter(f"{name}/..").path(other) for other in included}
        kept = [k for k in kept if k != name and project.folder.path(k) not in paths] + [name]
    return kept


def _tox_dependencies(project: PythonProject) -> tuple[list[str], list[str]]:
    """The requirements files and packages that every tox environment gets."""
    lines = strings(project.folder.ini("tox.ini"), "testenv", "deps")
    lines += strings(project.tool("tox"), "env_run_base", "deps")
    lines += strings(project.folder.toml("tox.toml"), "env_run_base", "deps")
    lines = [re.sub(r"\{tox_?(inidir|root)\}/", "", line).split(" #")[0].strip() for line in lines]
    lines = [line for line in lines if line and not _TOX_CONDITION.match(line)]
    files = project.folder.present(line[2:].strip() for line in lines if line.startswith("-r"))
    return files, [line for line in lines if line[0].isalnum()]
