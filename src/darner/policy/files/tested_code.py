"""Whether a repository tests a source file, and so whether a fix to it needs a test."""

import re
from collections.abc import Iterator
from functools import cached_property

from darner.policy.files.kinds import is_configuration, is_dependency_file, is_vendored
from darner.policy.files.languages import SCRIPT_EXTENSIONS, language_of
from darner.policy.files.manifests import package_dependencies, project_of, read_package, value_at
from darner.policy.files.paths import folders_above, stem_of
from darner.policy.files.tests import TEST_SETUP, ChangedPaths, is_test, is_test_support
from darner.records.patch import Change, Patch
from darner.records.tree import Tree, read_text

_RUNNERS = {
    *("jest", "ts-jest", "vitest", "mocha", "@playwright/test", "cypress", "ava", "tap", "tape"),
    *("jasmine", "jasmine-core", "karma", "qunit", "uvu", "@japa/runner", "@web/test-runner"),
}
_RUNNER_FILES = (
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "conftest.py", ".rspec"),
    *("phpunit.xml", "phpunit.xml.dist", "jest.config.json"),
    *(f".mocharc.{ending}" for ending in ("js", "cjs", "mjs", "json", "jsonc", "yml", "yaml")),
    *(
        f"{stem}.{ending}"
        for stem in (
            *("jest.config", "vitest.config", "vitest.workspace", "playwright.config"),
            *("cypress.config", "ava.config", "karma.conf"),
        )
        for ending in SCRIPT_EXTENSIONS
    ),
)
_MAY_NAME_PYTEST = ("pyproject.toml", "setup.cfg", "tox.ini", "Pipfile")
_PYTEST = re.compile(r"^[^#\n]*\bpytest\b", re.MULTILINE | re.IGNORECASE)
_REQUIREMENTS = re.compile(r"(.*?)(?:requirements/[^/]+|[^/]*requirements[^/]*)\.(?:txt|in)")


def usual_tests(path: str, tree: Tree) -> list[str]:
    """The tests that exist in the usual places for a source file."""
    return [test for test in dict.fromkeys(_usual_places(path)) if test in tree.paths]


def is_tested(path: str, tree: Tree) -> bool:
    return _Testing(tree).covers(path)


def needs_test(patch: Patch, tree: Tree) -> bool:
    """Whether the patch changes code that the repository tests, with or without a test."""
    testing, changed = _Testing(tree), ChangedPaths(patch.paths)
    return any(_is_code(change, tree, changed) and testing.covers(change.path) for change in patch)


def _is_code(change: Change, tree: Tree, changed: ChangedPaths) -> bool:
    path = change.path
    if language_of(path) is None or is_test(path, tree, changed):
        return False
    # Otherwise a fix could escape its test by putting new code in a file with such a name.
    if is_configuration(path) or is_dependency_file(path) or path in TEST_SETUP:
        return change.before is None
    return not is_test_support(path, tree)


def _usual_places(path: str) -> Iterator[str]:
    folder, stem, language = folders_above(path)[0], stem_of(path), language_of(path)
    if language == "javascript":
        marked = [stem + mark for mark in (".test", ".spec", "-test", "_test")]
        for name in (*marked, *(f"__tests__/{name}" for name in (*marked, stem))):
            yield from (f"{folder}{name}.{ending}" for ending in SCRIPT_EXTENSIONS)
    elif language == "go":
        yield f"{folder}{stem}_test.go"
    elif language == "python":
        yield from (f"{folder}{name}.py" for name in (f"test_{stem}", f"{stem}_test"))
        yield f"{folder}tests/test_{stem}.py"
    elif language == "ruby":
        for name in (f"{stem}_spec", f"{stem}_test", f"test_{stem}"):
            yield f"{folder}{name}.rb"
        for top in folders_above(path):
            below = folder.removeprefix(top)
            if below.startswith(("app/", "lib/")):
                mirrored = below.partition("/")[2]
                yield f"{top}spec/{mirrored}{stem}_spec.rb"
                yield f"{top}test/{mirrored}{stem}_test.rb"


class _Testing:
    """Answers for many files with one pass over the tree's paths."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._tested: dict[tuple[str, str | None], bool] = {}

    def covers(self, path: str) -> bool:
        project = project_of(path, self._tree)
        return (
            bool(usual_tests(path, self._tree))
            or self._package_has_runner(project)
            or any(self._configures_runner(folder) for folder in folders_above(path))
            or self._has_test(project, language_of(path))
        )

    def _package_has_runner(self, project: str) -> bool:
        package = read_package(project, self._tree)
        script = value_at(package, "scripts", "test")
        if isinstance(script, str) and script.strip() and "no test specified" not in script:
            return True
        return not _RUNNERS.isdisjoint(package_dependencies(package))

    def _configures_runner(self, folder: str) -> bool:
        paths = self._tree.paths
        if any(folder + name in paths for name in _RUNNER_FILES):
            return True
        files = [*(folder + name for name in _MAY_NAME_PYTEST), *self._requirements.get(folder, ())]
        return any(_PYTEST.search(read_text(self._tree, path)) for path in files if path in paths)

    def _has_test(self, project: str, language: str | None) -> bool:
        if (project, language) not in self._tested:
            self._tested[project, language] = any(
                language_of(path) == language
                and is_test(path, self._tree)
                and not is_vendored(path)
                and project_of(path, self._tree) == project
                for path in self._possible_tests
                if path.startswith(project)
            )
        return self._tested[project, language]

    @cached_property
    def _requirements(self) -> dict[str, list[str]]:
        """Requirements files, by the folder that they serve."""
        found: dict[str, list[str]] = {}
        for path in self._tree.paths:
            if "requirements" in path and (named := _REQUIREMENTS.fullmatch(path)):
                found.setdefault(named[1], []).append(path)
        return found

    @cached_property
    def _possible_tests(self) -> list[str]:
        return [
            path
            for path in self._tree.paths
            if "test" in path or "Test" in path or "spec" in path or "e2e" in path or ".it." in path
        ]
