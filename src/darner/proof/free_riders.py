"""Versions of a patch that each lack one source hunk, to find hunks that no test needs."""

import ast
import re
from dataclasses import dataclass
from typing import TypeGuard

from darner.policy.files.code_lines import code_lines
from darner.records.patch import Change, Hunk, Patch
from darner.records.syntax import lines_of, parse_python

MAX_REVERSALS = 8
_IN_BLOCK_COMMENT = re.compile(r"/\*|\*(?: |/|$)")
_IMPORT = re.compile(r"(?:import|from) |(?:const|let|var) [^=]*= require\(")
_NEVER_RUN = (".pyi", ".d.ts")


@dataclass(frozen=True)
class Reversal:
    path: str
    line: int
    patch: Patch


def reversals(patch: Patch, source: Patch) -> list[Reversal]:
    """Largest hunk first. A lone hunk has none: the run before the fix showed its need."""
    hunks = [(change, hunk) for change in source for hunk in _hunks_of_code(change)]
    if len(hunks) < 2:
        return []
    hunks.sort(key=lambda found: -len(found[1].added) - len(found[1].removed))
    return [
        Reversal(change.path, hunk.new.start + 1, _without(patch, change, hunk))
        for change, hunk in hunks[:MAX_REVERSALS]
    ]


def _without(patch: Patch, change: Change, hunk: Hunk) -> Patch:
    return Patch.of([*patch, change.without(hunk)])


def _hunks_of_code(change: Change) -> list[Hunk]:
    """No test can need a comment, a docstring or a stub, or an import to be gone."""
    if change.path.endswith(_NEVER_RUN):
        return []
    old, new = (_lines_that_run(change.path, text) for text in (change.before, change.after))
    return [
        hunk
        for hunk in change.hunks
        if any(index + 1 in new for index in hunk.new)
        or any(index + 1 in old and not _IMPORT.match(old[index + 1]) for index in hunk.old)
    ]


def _lines_that_run(path: str, content: bytes | None) -> dict[int, str]:
    lines = {line.number: line.text for line in code_lines(path, content)}
    if path.endswith(".py") and (module := parse_python(content)):
        prose = {n for node in ast.walk(module) if _is_docstring(node) for n in lines_of(node)}
        return {number: text for number, text in lines.items() if number not in prose}
    return {number: text for number, text in lines.items() if not _IN_BLOCK_COMMENT.match(text)}


def _is_docstring(node: ast.AST) -> TypeGuard[ast.Expr]:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
