"""Finds new tests that would pass whatever the code returned."""

import ast
import re
from collections.abc import Iterator

from darner.policy.files.languages import SCRIPT_ENDINGS
from darner.proof.suspicions.lines import touched_lines
from darner.records.patch import Change
from darner.records.syntax import bare_code, closing, line_at, lines_of, parse_python
from darner.records.tree import decode

_PYTHON_CHECK = re.compile(
    r"(?i:assert)|(?:^|_)(?:expect|verify|check|compare)(?![a-z])|^raises$|^warns$"
)
_PYTHON_EMPTY = re.compile(
    r"(?:(?:.+ or )?True|\d+|.+ is not None|.+ != (?:None|500)|.+ < 500)$", re.DOTALL
)
_PYTHON_GIVES_UP = re.compile(r"raise\b|[\w.]*\b(?:fail|exit)\(")
_TEST_START = re.compile(
    r"(?<![\w$.])(?:it|test)(?:\.\w+)?\s*\(|\b\w+\.test\s*\(|\bfunc Test\w*\s*\([^)]*\)\s*\{"
)
_EMPTY_CHECK = re.compile(
    r"\.(?:not\.toThrow\w*|toBeDefined|not\.toBe(?:Null|Undefined)|to\.not\.throw|not\.to\.throw)\b"
    r"|\.not\.toBe\(500\)|\bdoesNot(?:Throw|Reject)\b|\bNotPanics\b"
    r"|\b(?:ok|assert|expect)\(\s*true\s*\)(?:\.\w+)?|\bnot(?:Strict)?Equal\([^,\n]*,\s*500\)"
)
_CHECK = re.compile(
    r"\.to(?!String|Fixed|Lower|Upper|JSON|ISO|Locale)[A-Z]\w*\s*\(|\.(?:to|should)\b|\.expect\s*\("
    r"|\b(?:assert|(?:verify|check)(?![a-z])|expect[A-Z])\w*\s*\(|\bassert\.(?!fail)\w+\s*\("
    r"|\bt\.(?:truthy|falsy|like|regex|snapshot|has|strictSame|throwsAsync)\s*\("
    r"|(?:[Ee]quals?|\.ok|\.notOk|\.same|\.match|\.is|\.true|\.false|\.throws|\.rejects)\s*\("
    r"|\b(?:t|assert|require)\.(?!Run|Parallel|Log|Helper|Skip|Cleanup)[A-Z]\w*\s*\(|\bthrow\b"
)
_EXITS_IF = re.compile(r"\bif\b(?s:.){1,300}?\bprocess\.exit")
_BRACED = (*SCRIPT_ENDINGS, ".go")


def tests_without_assertion(change: Change, *, is_script: bool = False) -> list[int]:
    """The first line of each test that the change adds or edits and that checks no result."""
    added = touched_lines(change)
    if change.after is None:
        return []
    if change.path.endswith(".py"):
        module = parse_python(change.after)
        return _in_python(module, added, is_script) if module else []
    if change.path.endswith(_BRACED):
        return _in_braces(bare_code(decode(change.after)), added, is_script)
    return []


def _in_python(module: ast.Module, added: set[int], is_script: bool) -> list[int]:
    if is_script:
        return [] if _asserts(module, set()) else [1]
    functions = [
        n for n in ast.walk(module) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)
    ]
    checkers = {function.name for function in functions if _asserts(function, set())}
    return sorted(
        function.lineno
        for function in functions
        if function.name.startswith("test")
        and added.intersection(lines_of(function))
        and not _asserts(function, checkers)
    )


def _asserts(body: ast.AST, checkers: set[str]) -> bool:
    for node in _telling_nodes(body):
        if isinstance(node, ast.If) and _PYTHON_GIVES_UP.match(ast.unparse(node.body[-1])):
            return True
        if isinstance(node, ast.Assert) and not _PYTHON_EMPTY.match(ast.unparse(node.test)):
            return True
        if isinstance(node, ast.Call) and _is_check(node, checkers):
            return True
    return False


def _telling_nodes(top: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, without what follows a `return` or has its failure caught and dropped."""
    waiting = [top]
    while waiting:
        yield (node := waiting.pop())
        is_muffled = isinstance(node, ast.Try) and any(map(_muffles, node.handlers))
        for child in () if is_muffled else ast.iter_child_nodes(node):
            waiting.append(child)
            if isinstance(child, ast.Return) and not isinstance(node, ast.If | ast.Try):
                break


def _muffles(handler: ast.ExceptHandler) -> bool:
    caught = ast.unparse(handler.type) if handler.type else "Exception"
    takes_failures = re.search(r"\b(?:(?:Base)?Exception|AssertionError)\b", caught)
    return bool(takes_failures) and isinstance(handler.body[-1], ast.Pass | ast.Return)


def _is_check(call: ast.Call, checkers: set[str]) -> bool:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    arguments = [ast.unparse(argument) for argument in call.args]
    says_nothing = (
        name == "assertIsNotNone"
        or (name == "assertTrue" and bool(_PYTHON_EMPTY.match("".join(arguments[:1]))))
        or (name in ("assertNotEqual", "assertLess") and arguments[1:2] in (["500"], ["None"]))
    )
    return name in checkers or (bool(_PYTHON_CHECK.search(name)) and not says_nothing)


def _in_braces(code: str, added: set[int], is_script: bool) -> list[int]:
    if is_script:
        return [] if _checks(code) or _EXITS_IF.search(code) else [1]
    lines = []
    for start in _TEST_START.finditer(code):
        end = closing(code, start.end() - 1)
        if code[end + 1 : end + 2] == "(":  # test.each(table)(name, body)
            end = closing(code, end + 1)
        body, first = code[start.end() : end], line_at(code, start.start())
        is_test = "=>" in body or "function" in body or start[0].startswith("func")
        touched = added.intersection(range(first, first + body.count("\n") + 1))
        if is_test and touched and not _checks(body):
            lines.append(first)
    return lines


def _checks(code: str) -> bool:
    return bool(_CHECK.search(_EMPTY_CHECK.sub(" ", code)))
