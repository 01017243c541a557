"""What counts as a test, by name and folder alone."""

import re
from collections.abc import Collection
from functools import cached_property

from darner.policy.files.kinds import is_configuration
from darner.policy.files.languages import SCRIPT_EXTENSIONS, language_of
from darner.policy.files.paths import PathSet, extension_of, folder_names, name_of, stem_of
from darner.policy.files.web_routes import is_route
from darner.records.tree import Tree
from darner.redaction.names import words

_TEST_NAME = re.compile(
    r"""
      \.(test|spec|it|e2e)\. | _test\.
    | ^test.*\.py$
    | _spec\.rb$ | ^test_.*\.rb$
    | Tests?\.java$ | Test\.kt$ | Tests\.cs$
    | ^test(-.*)?\.[cm]?[jt]s$ | -test\.[cm]?[jt]sx?$
    """,
    re.VERBOSE,
)
_TEST_FOLDERS = {"__tests__", "test", "tests", "spec", "specs", "e2e"}
_HELPER_FOLDERS = {"helpers", "support"}
_FIXTURE_FOLDERS = {"fixtures", "__fixtures__", "__mocks__", "mocks", "testdata"}
_RUBY_HELPERS = {"test_helper.rb", "spec_helper.rb", "rails_helper.rb"}
_SUPPORT_WORDS = {
    *("setup", "teardown", "util", "utils", "utilities", "helper", "helpers", "support"),
    *("fixture", "fixtures", "factories", "mock", "mocks", "stubs", "fakes", "conftest"),
}
_TESTING_WORDS = {"test", "tests", "testing", "spec", "global", "jest", "vitest", "mocha"}

TEST_SETUP = PathSet(
    "conftest.py jest.setup.* jest-setup.* vitest.setup.* vitest-setup.* setuptests.* "
    "setup-tests.* test-setup.* " + " ".join(sorted(_RUBY_HELPERS))
)
SNAPSHOTS = PathSet("*.snap *.snapshot *.ambr *.golden *.approved.*", folders="__snapshots__")
_ONLY_FOR_TESTS = PathSet(
    folders="__fixtures__ __mocks__ mocks testdata test_data test-data test-utils test_utils "
    "testutil testutils test-helpers test_helpers"
)
_TEST_DATA = PathSet("*.test.* *_test.* test_*", folders="fixtures")


class ChangedPaths(frozenset[str]):
    """A patch's paths, read once however many files `is_test` is asked about."""

    @cached_property
    def module_names(self) -> set[str]:
        scripts = (path for path in self if language_of(path) == "javascript")
        return {stem_of(path) for path in scripts if "__tests__" not in folder_names(path)}


def is_test(path: str, tree: Tree, changed: Collection[str] = ()) -> bool:
    """`changed` is the patch's paths: a script in `__tests__` named after one is its test."""
    language, name, folders = language_of(path), name_of(path), folder_names(path)
    if language is None or _never_counts(name, folders):
        return False
    if language == "go":
        return name.endswith("_test.go")
    if _has_test_name(name):
        return True
    inside = _inside_test_folder(folders)
    if inside is None or _HELPER_FOLDERS.intersection(inside) or _has_support_name(path):
        return _is_twin(path, changed)
    return not _is_served(path, tree)


def is_test_support(path: str, tree: Tree) -> bool:
    """Not a test, yet there only for tests: fixtures, mocks, helpers, snapshots and data."""
    if is_test(path, tree):
        return False
    if path in TEST_SETUP or path in SNAPSHOTS:
        return True
    language, folders = language_of(path), folder_names(path)
    if language == "go":
        # In Go, `spec` is a usual name for a package of ordinary code.
        folders = [folder for folder in folders if folder not in ("spec", "specs")]
    named = bool(_TEST_NAME.search(name_of(path))) if language else path in _TEST_DATA
    if language and named and (language != "go" or path.endswith("_test.go")):
        return True
    placed = _inside_test_folder(folders) is not None or path in _ONLY_FOR_TESTS
    return (placed or (named and not language)) and not _is_served(path, tree)


def _never_counts(name: str, folders: list[str]) -> bool:
    return name.startswith("_") or name in _RUBY_HELPERS or not _FIXTURE_FOLDERS.isdisjoint(folders)


def _has_test_name(name: str) -> bool:
    """`test-utils.js` fits Node's `test-*.js`, and is a support file all the same."""
    is_shared = name.startswith("test-") and stem_of(name)[5:] in _SUPPORT_WORDS
    return bool(_TEST_NAME.search(name)) and not is_shared


def _has_support_name(path: str) -> bool:
    """`cart-helpers.js` and `testUtils.js` have one; `stringUtils.js` is named after a module."""
    stem = stem_of(path)
    if _SUPPORT_WORDS.intersection(re.split(r"[-_.]", stem.lower())):
        return True
    named = set(words(stem)) - _TESTING_WORDS
    is_declaration = stem.endswith(".d")
    return (bool(named) and named <= _SUPPORT_WORDS) or is_declaration or is_configuration(path)


def _is_twin(path: str, changed: Collection[str]) -> bool:
    if folder_names(path)[-1:] != ["__tests__"] or extension_of(path) not in SCRIPT_EXTENSIONS:
        return False
    indexed = changed if isinstance(changed, ChangedPaths) else ChangedPaths(changed)
    return stem_of(path) in indexed.module_names


def _inside_test_folder(folders: list[str]) -> list[str] | None:
    """The folders below the innermost folder of tests; None when there is no such folder."""
    for index in reversed(range(len(folders))):
        if folders[index] in _TEST_FOLDERS:
            return folders[index + 1 :]
    return None


def _is_served(path: str, tree: Tree) -> bool:
    reserved = {"__tests__", "__mocks__", "__fixtures__"}
    return reserved.isdisjoint(folder_names(path)) and is_route(path, tree)
