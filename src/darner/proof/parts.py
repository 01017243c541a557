"""Splits a patch into what tests the code and the code that is tested."""

from dataclasses import dataclass

from darner.policy.file_kinds import is_documentation
from darner.policy.tests import changed_tests, is_test, is_test_support
from darner.records.patch import Change, Patch, PatchedTree
from darner.records.tree import Tree


@dataclass(frozen=True)
class Parts:
    """`tests` has the tests with their `support`. `test_files` are those with something new."""

    tests: Patch
    support: Patch
    source: Patch
    test_files: tuple[str, ...]


def split(patch: Patch, tree: Tree) -> Parts:
    patched = PatchedTree(tree, patch)

    def holder(change: Change) -> Tree:
        return tree if change.after is None else patched

    cases = patch.only(lambda change: is_test(change.path, holder(change), patch.paths))
    others = patch.only(lambda change: change.path not in cases.paths)
    support = others.only(lambda change: is_test_support(change.path, holder(change)))
    return Parts(
        tests=Patch.of([*cases, *support]),
        support=support,
        source=others.only(lambda c: c.path not in support.paths and not is_documentation(c.path)),
        test_files=tuple(changed_tests(patch, tree)),
    )
