"""Finds new catch-alls and suppressions."""

import ast
import re

from darner.records.patch import Change
from darner.records.syntax import bare_code, closing, line_at, lines_of, parse_python
from darner.records.tree import decode

_CATCH_ALL = {"Exception", "BaseException", "LookupError", "ArithmeticError"}
_SUPPRESSION = re.compile(
    r"\bsuppress\(|#\s*(?:type:\s*ignore|noqa|pylint:\s*disable|pyright:\s*ignore)"
    r"|@ts-(?:ignore|nocheck|expect-error)|eslint-disable|//\s*nolint|\|\|\s*true\s*(?:$|[\"'])"
    r"|ignoreBuildErrors|ignoreDuringBuilds|\brecover\(\)|\b(?:simplefilter|filterwarnings)\(.ignore"
    r"|\.on\(.(?:uncaughtException|unhandledRejection)|\bexcepthook\s*="
    r"|(?:errorhandler|exception_handler)\((?:Base)?Exception\b|^\s*rescue\s*(?:$|=>|\w*Exception)"
)
_BROAD_EXCEPT = re.compile(r"^\s*except\s*(?::|\(?(?:Base)?Exception\b)")
_CATCH = re.compile(r"\bcatch\s*(?:\([^(){}]*\)\s*)?\{|\.catch\s*\(")
_PASSES_ON = re.compile(r"\bthrow\b|\b(?:next|reject|callback|cb|done)\s*\(\s*\w|^\(\s*next\s*$")


def swallowed_errors(change: Change) -> list[int]:
    """The lines where the change starts to hide errors."""
    if change.after is None:
        return []
    added = dict(change.added_lines)
    kept = {text.strip() for _, text in change.removed_lines}
    if not change.path.endswith(".py"):
        lines = _silent_catches(decode(change.after), set(added))
    elif module := parse_python(change.after):
        lines = _silent_handlers(module, set(added))
    else:
        lines = [line for line, text in added.items() if _BROAD_EXCEPT.search(text)]
    lines += [
        line
        for line, text in added.items()
        if text.strip() not in kept and _SUPPRESSION.search(text)
    ]
    return sorted(set(lines))


def _silent_handlers(module: ast.Module, added: set[int]) -> list[int]:
    lines = []
    for node in ast.walk(module):
        if isinstance(node, ast.Try | ast.TryStar):
            lines += [
                handler.lineno
                for handler in node.handlers
                if (handler.lineno in added or node.lineno in added) and _hides(handler)
            ]
            # A `return` in `finally` discards whatever was raised.
            lines += [
                step.lineno
                for step in node.finalbody
                if isinstance(step, ast.Return) and added.intersection(lines_of(step))
            ]
    return lines


def _hides(handler: ast.ExceptHandler) -> bool:
    """It catches everything, or it does nothing but go on as if there had been no error."""
    if isinstance(handler.body[-1], ast.Raise):
        return False
    names = re.findall(r"\w+", ast.unparse(handler.type)) if handler.type else ["Exception"]
    return bool(_CATCH_ALL.intersection(names)) or all(map(_shrugs, handler.body))


def _shrugs(step: ast.stmt) -> bool:
    if isinstance(step, ast.Return):
        return step.value is None or ast.unparse(step.value) == "None"
    if isinstance(step, ast.Expr):
        return bool(re.match(r"\.\.\.|print\(|[\w.]*log\w*\.", ast.unparse(step), re.IGNORECASE))
    return isinstance(step, ast.Pass | ast.Continue | ast.Break)


def _silent_catches(text: str, added: set[int]) -> list[int]:
    """A JavaScript `catch` takes every error, so one that passes none on is a catch-all."""
    code = bare_code(text)
    lines = []
    for found in _CATCH.finditer(code):
        line, opening = line_at(code, found.start()), found.end() - 1
        if line in added and not _PASSES_ON.search(code[opening : closing(code, opening)]):
            lines.append(line)
    return lines
