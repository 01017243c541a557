"""Finds new catch-alls and suppressions."""

import ast
import re
from dataclasses import dataclass

from darner.proof.suspicions.lines import touched_lines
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
_HANDLER = re.compile(r"\b(?:catch|finally)\s*(?:\([^(){}]*\)\s*)?\{|\.catch\s*\(")
_PASSES_ON = re.compile(
    r"\bthrow\b|\b(?:next|reject|callback|cb|done)\s*\(\s*(?!null|undefined)\w"
    r"|^\(\s*next\s*$"
)
_TOO_MANY_TYPES = 4


@dataclass(frozen=True)
class _Silencer:
    """`heads` are the lines that open it, the one to report first. `guarded` is what it covers."""

    heads: tuple[int, ...]
    body: range
    guarded: range = range(0)


def swallowed_errors(change: Change) -> list[int]:
    """The lines where the change starts to hide errors."""
    if change.after is None:
        return []
    added = dict(change.added_lines)
    kept = {text.strip() for _, text in change.removed_lines}
    if change.path.endswith(".py") and parse_python(change.after) is None:
        lines = [line for line, text in added.items() if _BROAD_EXCEPT.search(text)]
    else:
        lines = _new_silence(change)
    lines += [
        line
        for line, text in added.items()
        if text.strip() not in kept and _SUPPRESSION.search(text)
    ]
    return sorted(set(lines))


def _new_silence(change: Change) -> list[int]:
    """Handlers that are new, that no longer pass errors on, or that code has moved under."""
    old, new = (_silencers(change.path, content) for content in (change.before, change.after))
    added, touched = dict(change.added_lines), touched_lines(change)
    was_guarded = {line for each in old for line in each.guarded}
    exposed = {text.strip() for line, text in change.removed_lines if line not in was_guarded}
    moved = {line for line, text in added.items() if text.strip() in exposed - {""}}
    return [
        each.heads[0]
        for each in new
        if any(line in added for line in each.heads)
        or (len(new) > len(old) and not touched.isdisjoint(each.body))
        or not moved.isdisjoint(each.guarded)
    ]


def _silencers(path: str, content: bytes | None) -> list[_Silencer]:
    if not path.endswith(".py"):
        return _silent_catches(bare_code(decode(content or b"")))
    module = parse_python(content)
    nodes = ast.walk(module) if module else ()
    return [s for n in nodes if isinstance(n, ast.Try | ast.TryStar) for s in _silent_handlers(n)]


def _silent_handlers(node: ast.Try | ast.TryStar) -> list[_Silencer]:
    guarded = range(node.lineno, lines_of(node.body[-1]).stop)
    found = [
        _Silencer((handler.lineno, node.lineno), lines_of(handler), guarded)
        for handler in node.handlers
        if _hides(handler)
    ]
    # A `return` in `finally` discards whatever was raised.
    last = (inner for step in node.finalbody for inner in ast.walk(step))
    return found + [_Silencer((s.lineno,), lines_of(s)) for s in last if isinstance(s, ast.Return)]


def _hides(handler: ast.ExceptHandler) -> bool:
    """It catches everything, or it does nothing but go on as if there had been no error."""
    if isinstance(handler.body[-1], ast.Raise):
        return False
    names = re.findall(r"\w+", ast.unparse(handler.type)) if handler.type else ["Exception"]
    is_broad = len(getattr(handler.type, "elts", ())) >= _TOO_MANY_TYPES or _CATCH_ALL & {*names}
    return bool(is_broad) or all(map(_shrugs, handler.body))


def _shrugs(step: ast.stmt) -> bool:
    if isinstance(step, ast.Return):
        return step.value is None or ast.unparse(step.value) == "None"
    if isinstance(step, ast.Expr):
        return bool(re.match(r"\.\.\.|print\(|[\w.]*log\w*\.", ast.unparse(step), re.IGNORECASE))
    return isinstance(step, ast.Pass | ast.Continue | ast.Break)


def _silent_catches(code: str) -> list[_Silencer]:
    """A JavaScript `catch` takes every error, so one that passes none on is a catch-all."""
    found = []
    for start in _HANDLER.finditer(code):
        body = code[start.end() - 1 : closing(code, start.end() - 1)]
        is_finally = start[0].startswith("finally")
        if re.search(r"\breturn\b", body) if is_finally else not _PASSES_ON.search(body):
            line = line_at(code, start.start())
            found.append(_Silencer((line,), range(line, line + body.count("\n") + 1)))
    return found
