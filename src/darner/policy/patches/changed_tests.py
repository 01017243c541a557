"""What counts as changing a test, or as deleting one."""

from darner.policy.files.code_lines import code_lines
from darner.policy.files.kinds import is_configuration
from darner.policy.files.languages import language_of
from darner.policy.files.tests import ChangedPaths, is_test, is_test_support
from darner.policy.patches.moves import follow_moves, moves
from darner.records.patch import Change, Patch
from darner.records.tree import Tree


def changed_tests(patch: Patch, tree: Tree) -> list[str]:
    """The tests whose code the patch changes. Moving or emptying one changes nothing."""
    changed = ChangedPaths(patch.paths)
    return [
        change.path
        for change in follow_moves(patch)
        if is_test(change.path, tree, changed) and _changes_code(change)
    ]


def deletes_test_file(patch: Patch, tree: Tree) -> bool:
    """A moved test is not deleted, and tests may go when the patch empties a source file."""
    moved, changed = {old.path for old in moves(patch).values()}, ChangedPaths(patch.paths)
    emptied = [
        change
        for change in patch
        if change.path not in moved and change.before is not None
        if not (change.after or b"").strip()
    ]
    tests = {change.path for change in emptied if is_test(change.path, tree, changed)}
    return any(change.after is None and change.path in tests for change in emptied) and not any(
        change.path not in tests and _held_source(change, tree) for change in emptied
    )


def _held_source(change: Change, tree: Tree) -> bool:
    path = change.path
    if language_of(path) is None or is_test_support(path, tree) or is_configuration(path):
        return False
    return bool((change.before or b"").strip())


def _changes_code(change: Change) -> bool:
    # Most changes add a line of code, which the hunks show without reading the whole file.
    added = b"".join(line for hunk in change.hunks for line in hunk.added)
    removed = b"".join(line for hunk in change.hunks for line in hunk.removed)
    if len(code_lines(change.path, added)) > len(code_lines(change.path, removed)):
        return True
    before, after = code_lines(change.path, change.before), code_lines(change.path, change.after)
    if not after:
        return False
    # Inside a string that runs over lines, what looks like a comment or a blank may be input.
    if any(line.opens_long_string for line in (*before, *after)):
        return (change.before or b"").splitlines() != (change.after or b"").splitlines()
    return [line.code for line in before] != [line.code for line in after]
