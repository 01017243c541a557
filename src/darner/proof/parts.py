"""Splits a patch into what tests the code and the code that is tested."""

import re
from dataclasses import dataclass

from darner.policy.files.kinds import is_documentation
from darner.policy.files.paths import stem_of
from darner.policy.files.tests import ChangedPaths, is_test, is_test_support
from darner.policy.patches.changed_tests import changed_tests
from darner.policy.patches.moves import moves
from darner.records.patch import Change, Patch, PatchedTree
from darner.records.tree import Tree

_FACTORY_LIBRARY = re.compile(
    rb"^(?:import|from) (?:factory|model_bakery|polyfactory)\b|['\"]fishery['\"]", re.MULTILINE
)


@dataclass(frozen=True)
class Parts:
    """`tests` has the tests with their `support`. `test_files` are those with something new."""

    tests: Patch
    support: Patch
    source: Patch
    test_files: tuple[str, ...]
    deleted_tests: tuple[str, ...]


def split(patch: Patch, tree: Tree) -> Parts:
    patched, changed = PatchedTree(tree, patch), ChangedPaths(patch.paths)
    cases, support, source = [], [], []
    for change in patch:
        holder = tree if change.after is None else patched
        if is_test(change.path, holder, changed):
            cases.append(change)
        elif is_test_support(change.path, holder) or _makes_test_data(change):
            support.append(change)
        elif not is_documentation(change.path):
            source.append(change)
    files = tuple(changed_tests(patch, tree))
    moved = {old.path for old in moves(patch).values()}
    deleted = tuple(c.path for c in cases if c.after is None and c.path not in moved)
    return Parts(Patch.of([*cases, *support]), Patch.of(support), Patch.of(source), files, deleted)


def _makes_test_data(change: Change) -> bool:
    """Factories often lie beside the models that they make, outside any folder of tests."""
    is_named = re.search(r"factor(?:y|ies)|recipes", stem_of(change.path), re.IGNORECASE)
    return bool(is_named and _FACTORY_LIBRARY.search(change.before or change.after or b""))
