"""Splits a patch into what tests the code and the code that is tested."""

from dataclasses import dataclass

from darner.policy.file_kinds import is_documentation
from darner.policy.tests import ChangedPaths, changed_tests, is_test, is_test_support
from darner.records.patch import Patch, PatchedTree
from darner.records.tree import Tree


@dataclass(frozen=True)
class Parts:
    """`tests` has the tests with their `support`. `test_files` are those with something new."""

    tests: Patch
    support: Patch
    source: Patch
    test_files: tuple[str, ...]


def split(patch: Patch, tree: Tree) -> Parts:
    patched, changed = PatchedTree(tree, patch), ChangedPaths(patch.paths)
    cases, support, source = [], [], []
    for change in patch:
        holder = tree if change.after is None else patched
        if is_test(change.path, holder, changed):
            cases.append(change)
        elif is_test_support(change.path, holder):
            support.append(change)
        elif not is_documentation(change.path):
            source.append(change)
    files = tuple(changed_tests(patch, tree))
    return Parts(Patch.of([*cases, *support]), Patch.of(support), Patch.of(source), files)
