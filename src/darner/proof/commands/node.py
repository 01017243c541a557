"""The commands of a Node package."""

import re

from darner.policy.files.languages import language_of
from darner.proof.commands.folder import Folder, table
from darner.proof.commands.found import Found
from darner.proof.commands.node_project import LOCK_FILES, NodeProject
from darner.proof.commands.shell import in_folder

_TEST_FILE = re.compile(r"(?:^|[/._-])(?:tests?|specs?)[/._-]")
_PLACEHOLDER = re.compile(r"(?>(?:(?:echo\b[^&;|]*|exit \d|true|:)(?:[&;| ]+|$))*)")
_RUNS_MEMBERS = re.compile(
    r"\b(?:turbo|lerna|nx|wsrun) |yarn workspaces|pnpm (?:run )?(?:-r|--recursive|--filter)"
    r"|--workspaces?\b| -ws\b"
)
# Runners that watch by default, such as Vitest, see CI=true in the sandbox and run once.
_WATCH_OPTION = re.compile(r" --watch(?:All)?(?:=true)?(?= |$)|(?<=mocha) -w\b|(?<=vitest) watch\b")
_TEST_SCRIPTS = ("test", "test:ci", "test:run", "test:unit")
_BUILD_SCRIPTS = ("build", "typecheck", "type-check")
_RUNNERS = {"vitest": "vitest run", "jest": "jest", "mocha": "mocha"}
_LINTERS = {"eslint", "@biomejs/biome", "oxlint", "standard", "xo", "tslint", "jshint", "prettier"}


def is_project(folder: Folder) -> bool:
    """A package.json that only sets `type` or `main` for a folder makes no project."""
    if not folder.has("package.json"):
        return False
    keys = {"name", "scripts", "dependencies", "devDependencies", "workspaces"}
    return not folder.root or bool(keys & NodeProject(folder).manifest.keys())


def detect(folder: Folder) -> Found:
    project = NodeProject(folder)
    packages = {*project.dependencies, *project.top.dependencies}
    test = _test_command(project)
    if not test and not _needs_packages(project):
        return Found()
    script = project.scripts.get("lint", "")
    lints = script and packages & _LINTERS and not re.search(r"--(fix|write|apply)\b", script)
    return Found(
        setup=_setup(project) if folder.has("package.json") else (),
        test=(test,) if test else (),
        lint=(f"{project.manager.name} run lint",) if lints else (),
        packages=packages,
        build=_build_commands(project, packages),
    )


def _build_commands(project: NodeProject, packages: set[str]) -> tuple[str, ...]:
    """A bundler often leaves types to a script of their own."""
    names = [name for name in _BUILD_SCRIPTS if project.scripts.get(name, "").strip()]
    if not names and "typescript" in packages and project.folder.has("tsconfig.json"):
        return (project.outside_script("tsc --noEmit"),)
    return tuple(f"{project.manager.name} run {name}" for name in names)


def _needs_packages(project: NodeProject) -> bool:
    """Plain JavaScript with no dependencies runs as it is. Its tools, unless they are locked,
    are slow to install and may no longer work together."""
    return bool(
        table(project.manifest, "dependencies")
        or project.top.member_globs
        or project.folder.has(*LOCK_FILES, "tsconfig.json", "babel.config.js", ".babelrc")
    )


def _setup(project: NodeProject) -> tuple[str, ...]:
    manager, top = project.manager, project.top.folder
    way = project.folder.way_to(top)
    if manager.name == "npm":
        if top.has("package-lock.json", "npm-shrinkwrap.json"):
            return (in_folder(way, "npm ci"),)
        needed = project.dependencies or project.top.dependencies or project.top.member_globs
        return (in_folder(way, "npm install"),) if needed else ()
    package = f"{manager.name}@{manager.version}"
    if manager.is_berry:
        # Yarn 1 hands over to a release that the repository holds.
        is_held = "yarnPath:" in top.text(".yarnrc.yml")
        package = "yarn@1" if is_held else f"@yarnpkg/cli-dist@{manager.version}"
    option = "--immutable" if manager.is_berry else "--frozen-lockfile"
    if not top.has("yarn.lock", "pnpm-lock.yaml"):
        option = "--no-immutable" if manager.is_berry else ""
    install = f"{manager.name} install {option}".strip()
    return (f"npm install --global {package}", in_folder(way, install))


def _test_command(project: NodeProject) -> str | None:
    names = (name for name in project.folder.files if "test" in name or "spec" in name)
    tests = (
        name for name in names if language_of(name) == "javascript" and _TEST_FILE.search(name)
    )
    if not (first := next((name for name in tests if "node_modules/" not in name), None)):
        return None
    scripts = {name: project.scripts.get(name, "").strip() for name in _TEST_SCRIPTS}
    scripts = {
        name: script for name, script in scripts.items() if not _PLACEHOLDER.fullmatch(script)
    }
    if project.member_globs and _RUNS_MEMBERS.search(scripts.get("test", "")):
        return None
    for name, script in scripts.items():
        if not _WATCH_OPTION.search(script):
            return f"{project.manager.name} {'test' if name == 'test' else f'run {name}'}"
    if script := next(iter(scripts.values()), ""):
        return project.outside_script(_WATCH_OPTION.sub("", script))
    if project.top is not project and project.top.scripts.get("test"):
        return None
    if runner := next((name for name in _RUNNERS if name in project.dependencies), None):
        return project.outside_script(_RUNNERS[runner])
    return "node --test" if "node:test" in project.folder.text(first) else None
