"""The commands of a Python project."""

import posixpath
import re
import shlex
from functools import cache

from darner.proof.commands.folder import Folder, aside_folder, in_test_folder
from darner.proof.commands.found import Found
from darner.proof.commands.python_project import PythonProject
from darner.proof.commands.python_setup import python_setup

_FILES_SAMPLED = 20
_TEST_FILE = re.compile(r"(?:test.*|.*_tests?)\.py")
_ONLY_PYTEST_RUNS = re.compile(
    r"^(?:import pytest|from pytest|def test|async def test|class Test\w*:)", re.M
)
_DJANGO_SETTINGS = re.compile(r"""DJANGO_SETTINGS_MODULE["'], *["']([\w.]+)""")
_PYTEST_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py")


def is_project(folder: Folder) -> bool:
    """A pyproject.toml that only configures tools makes no project."""
    if folder.has("requirements.txt", "requirements/base.txt", "Pipfile"):
        return True
    if not folder.has("pyproject.toml", "setup.py"):
        return False
    project = PythonProject(folder)
    if folder.has("__init__.py") and not folder.has("pyproject.toml"):
        return False
    tools = project.tool().keys() & {"poetry", "uv", "pytest"}
    keys = project.pyproject.keys() & {"project", "dependency-groups"}
    return bool(tools or keys) or project.is_installable


def detect(folder: Folder) -> Found:
    project = PythonProject(folder)
    setup = python_setup(project)
    test, needs, env = _test_command(project, setup.packages)
    missing = [name for name in needs if name not in setup.packages]
    commands = (*setup.commands, *([f"{setup.add} {' '.join(missing)}"] if missing else []))
    return Found(commands, test, _lint_commands(project, setup.packages), setup.packages, env)


def _lint_commands(project: PythonProject, packages: set[str]) -> tuple[str, ...]:
    if "ruff" in packages:
        return ("ruff check .",)
    return ("flake8",) if "flake8" in packages else ()


def _test_files(folder: Folder) -> tuple[list[str], set[str]]:
    """The project's own test files, and the folders whose tests belong to something else."""

    @cache
    def foreign(place: str) -> str | None:
        """The outermost such folder on the way to this one."""
        if not place:
            return None
        return foreign(place.rpartition("/")[0]) or (place if _is_foreign(folder, place) else None)

    names = [name.rpartition("/") for name in folder.files if "test" in name]
    tests = [(place, slash + name) for place, slash, name in names if _TEST_FILE.fullmatch(name)]
    own = [place + name for place, name in tests if not foreign(place)]
    return own, {other for place, _ in tests if (other := foreign(place))}


def _is_foreign(folder: Folder, place: str) -> bool:
    if in_test_folder(place + "/"):
        return False
    if aside_folder(place + "/") == place:
        # A subpackage or a Django app may well be called `docs` or `templates`.
        return not folder.has(f"{place}/../__init__.py", f"{place}/apps.py")
    return is_project(folder.enter(place))


def _test_command(
    project: PythonProject, packages: set[str]
) -> tuple[tuple[str, ...], list[str], dict[str, str]]:
    """The command, the packages that it needs, and its variables."""
    folder = project.folder
    files, foreign = _test_files(folder)
    likeliest = sorted(files, key=lambda name: "test_" not in name)[:_FILES_SAMPLED]
    sample = "\n".join(folder.texts(likeliest))
    if not re.search(r"def test|TestCase\)", sample) and len(files) <= _FILES_SAMPLED:
        return (), [], {}

    settings = _pytest_settings(project)
    manage = _manage_py(folder)
    needs_pytest = folder.has(*_PYTEST_FILES) or settings or _ONLY_PYTEST_RUNS.search(sample)
    if manage and not needs_pytest and "pytest-django" not in packages:
        place = posixpath.dirname(manage)
        return (shlex.join(["python", manage, "test", *filter(None, [place])]),), [], {}
    if not needs_pytest and "pytest" not in packages and (command := _unittest(folder, files)):
        return (command,), [], {}

    ignored = [] if "testpaths" in settings else sorted(foreign)
    options = [f"--ignore={name}" for name in ignored if not name.startswith(".")]
    needs = ["pytest", *(["pytest-cov"] if "--cov" in settings else [])]
    env = {}
    if manage and (module := _DJANGO_SETTINGS.search(folder.text(manage))):
        needs.append("pytest-django")
        if not re.search("DJANGO_SETTINGS_MODULE|--ds", settings, re.I):
            env["DJANGO_SETTINGS_MODULE"] = module[1]
    return (shlex.join(["python", "-m", "pytest", *options]),), needs, env


def _pytest_settings(project: PythonProject) -> str:
    """As text, to look for words in."""
    folder = project.folder
    sections = (
        project.tool("pytest"),
        folder.text("pytest.ini") + folder.text(".pytest.ini") + folder.text("pytest.toml"),
        folder.ini("tox.ini").get("pytest"),
        project.setup_cfg.get("tool:pytest"),
    )
    return " ".join(str(section) for section in sections if section)


def _manage_py(folder: Folder) -> str | None:
    names = [name for name in folder.files if name.endswith("manage.py") and name.count("/") < 2]
    for name in sorted(names, key=len):
        is_own = "/" not in name or not (
            aside_folder(name) or in_test_folder(name) or is_project(folder.enter(f"{name}/.."))
        )
        if is_own and posixpath.basename(name) == "manage.py" and "django" in folder.text(name):
            return name
    return None


def _unittest(folder: Folder, files: list[str]) -> str | None:
    """unittest finds only `test*.py`, and descends only into packages."""
    if not all(posixpath.basename(name).startswith("test") for name in files):
        return None
    starts = set()
    for place in {posixpath.dirname(name) for name in files}:
        while place and folder.has(f"{place}/__init__.py"):
            place = posixpath.dirname(place)
        starts.add(place)
    if len(starts) > 1:
        return None
    start = starts.pop()
    return shlex.join(["python", "-m", "unittest", "discover", *(["-s", start] if start else [])])
