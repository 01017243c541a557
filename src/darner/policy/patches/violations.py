"""What a patch may never do."""

from collections.abc import Callable, Iterator

from darner.policy.files.globs import matching
from darner.policy.files.kinds import CI_FILES, GIT_HOOKS, LOCK_FILES, is_secret_file
from darner.policy.files.paths import PathSet, name_of
from darner.policy.patches.moves import follow_moves
from darner.policy.patches.rules import PatchRules
from darner.records.excerpts import some_of
from darner.records.holds import Violation, ViolationCode
from darner.records.patch import Change, Patch, is_inside_tree
from darner.records.tree import Mode, is_binary

# These two say who must review a change, and which commands prove it.
_AUTHORITY = PathSet("codeowners darner.toml")


def violations(patch: Patch, rules: PatchRules) -> Iterator[Violation]:
    edits = follow_moves(patch)
    if len(edits) > rules.max_files:
        message = f"Changes {len(edits)} files; the limit is {rules.max_files}."
        yield Violation(ViolationCode.TOO_MANY_FILES, (), message)
    if (lines := _changed_lines(edits)) > rules.max_lines:
        message = f"Adds and removes {lines} lines; the limit is {rules.max_lines}."
        yield Violation(ViolationCode.TOO_MANY_LINES, (), message)
    for code, paths, why in _barred_paths(patch, edits, rules):
        if paths:
            yield Violation(code, paths, f"Changes {some_of(paths, 3)}: {why}.")


def _changed_lines(edits: list[Change]) -> int:
    hunks = (hunk for edit in edits for hunk in edit.hunks)
    return sum(len(hunk.added) + len(hunk.removed) for hunk in hunks)


def _barred_paths(
    patch: Patch, edits: list[Change], rules: PatchRules
) -> Iterator[tuple[ViolationCode, tuple[str, ...], str]]:
    paths = patch.paths
    if globs := rules.allowed_paths:
        allowed = {path for glob in globs for path in matching(glob, paths, ignore_case=False)}
        outside = tuple(path for path in paths if path not in allowed)
        yield ViolationCode.PATH_NOT_ALLOWED, outside, f"not within {', '.join(globs)}"
    for glob in rules.denied_paths:
        yield ViolationCode.DENIED_PATH, matching(glob, paths), f"denied by {glob}"
    if not rules.allow_lock_files:
        yield ViolationCode.LOCK_FILE, tuple(p for p in paths if p in LOCK_FILES), "a lock file"
    for code, why, applies in _PATH_RULES:
        yield code, tuple(filter(applies, paths)), why
    for code, why, breaks in _CONTENT_RULES:
        yield code, tuple(edit.path for edit in edits if breaks(edit)), why


def _is_protected(path: str) -> bool:
    return path in CI_FILES or path in GIT_HOOKS or path in _AUTHORITY or is_secret_file(path)


def _is_symlink(change: Change) -> bool:
    return Mode.SYMLINK in (change.mode, change.old_mode)


def _changes_mode(change: Change) -> bool:
    old_mode = Mode.FILE if change.before is None else change.old_mode
    return change.after is not None and change.mode != old_mode and not _is_symlink(change)


def _writes_binary(change: Change) -> bool:
    return change.after != change.before and is_binary(change.after or b"")


_PATH_RULES: tuple[tuple[ViolationCode, str, Callable[[str], bool]], ...] = (
    (ViolationCode.OUTSIDE_TREE, "not a path in the tree", lambda path: not is_inside_tree(path)),
    (ViolationCode.PROTECTED_PATH, "a protected path", _is_protected),
    (ViolationCode.SUBMODULE, "submodules", lambda path: name_of(path).lower() == ".gitmodules"),
    (
        ViolationCode.GIT_ATTRIBUTES,
        "how git reads and stores files",
        lambda path: name_of(path).lower() in (".gitattributes", ".lfsconfig"),
    ),
)
_CONTENT_RULES: tuple[tuple[ViolationCode, str, Callable[[Change], bool]], ...] = (
    (ViolationCode.SYMLINK, "a symbolic link", _is_symlink),
    (ViolationCode.FILE_MODE, "the executable bit", _changes_mode),
    (ViolationCode.BINARY_FILE, "binary content", _writes_binary),
)
