"""Where a file's functions, classes and tests begin and end."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from darner.records.syntax import lines_of, parse_python
from darner.records.tree import decode

_LONGEST_LINE = 300
_OPENING = re.compile(
    r"\b(?:function\*?|class|def|fn|interface|enum)\s+([\w$]+)"
    r"|^func\s+(?:\([^)]*\)\s*)?(\w+)|^type\s+(\w+)"
    r"|([\w$]+)\s*[:=]\s*(?:async\s+)?(?:function\b|(?:\([^()]*\)|[\w$]+)\s*(?::[^=]*)?=>)"
    r"|^\s*(?:(?:static|async|public|private|protected|get|set)\s+)*"
    r"(?!(?:if|for|while|switch|catch|return|function)\b)([\w$]+)\s*\([^()]*\)[^(){}]*\{\s*$"
    r"|^\s*(?:[\w$]+\.)*([\w$]+)\(\s*['\"`].*(?:=>|\))\s*\{\s*$"
    r"|^(?:export\s+)?(?:const|let|var)\s+([\w$]+)\s*=(?!\s*require\()"
)
_IMPORT = re.compile(
    r"^(?:import\b|from\s+\S+\s+import\b|(?:const|let|var)\b.*\brequire\(|\}\s*from\b)"
)


@dataclass(frozen=True)
class Definition:
    """Line numbers count from 1. `docstring` is the part of `lines` that is prose."""

    name: str
    lines: range
    docstring: range = range(0)
    is_class: bool = False


@lru_cache(maxsize=64)
def outline(path: str, content: bytes) -> tuple[Definition, ...]:
    """In order of their first line, so an outer definition comes before those inside it."""
    if path.endswith(".py") and (module := parse_python(content)):
        found = _of_python(module.body, top=True)
    else:
        found = _by_indentation([decode(line) for line in content.splitlines()])
    return tuple(found)


def enclosing(definitions: Sequence[Definition], line: int) -> list[Definition]:
    """Outermost first."""
    return [definition for definition in definitions if line in definition.lines]


def import_lines(path: str, content: bytes, most: int) -> list[int]:
    """The lines of a file's imports, or of as many as fit in `most` lines."""
    if path.endswith(".py") and (module := parse_python(content)):
        imports = (step for step in module.body if isinstance(step, ast.Import | ast.ImportFrom))
        found: list[int] = []
        for span in map(lines_of, imports):
            found += span if len(found) + len(span) <= most else ()
        return found
    lines = enumerate(content.splitlines()[:200], 1)
    return [n for n, line in lines if _IMPORT.match(decode(line[:_LONGEST_LINE]))][:most]


def _of_python(body: Sequence[ast.AST], *, top: bool) -> list[Definition]:
    found = []
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            prose = lines_of(node.body[0]) if ast.get_docstring(node, clean=False) else range(0)
            found.append(
                Definition(node.name, lines_of(node), prose, isinstance(node, ast.ClassDef))
            )
            found += _of_python(node.body, top=False)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if top and isinstance(target, ast.Name):
                found.append(Definition(target.id, lines_of(node)))
        elif isinstance(node, ast.stmt | ast.ExceptHandler | ast.match_case):
            found += _of_python(list(ast.iter_child_nodes(node)), top=top)
    return found


def _by_indentation(lines: Sequence[str]) -> list[Definition]:
    """A definition runs until the code comes back to its indentation."""
    found: list[Definition] = []
    unclosed: list[tuple[int, int, str]] = []

    def close(last: int) -> None:
        _, first, name = unclosed.pop()
        found.append(
            Definition(name, range(first, last + 1), is_class="class " in lines[first - 1])
        )

    last_code = 0
    for number, line in enumerate(lines, 1):
        code = line.strip()
        if not code:
            continue
        depth = len(line) - len(line.lstrip())
        is_closer = code.startswith(("}", ")", "]")) or code == "end"
        goes_on = code == "{" or (is_closer and code.endswith(("{", ":", "(")))
        while unclosed and (unclosed[-1][0] > depth or (unclosed[-1][0] == depth and not goes_on)):
            close(number if is_closer and unclosed[-1][0] == depth else last_code)
        if len(line) <= _LONGEST_LINE and (opening := _OPENING.search(line)):
            unclosed.append((depth, number, next(filter(None, opening.groups()))))
        last_code = number
    while unclosed:
        close(last_code)
    return sorted(found, key=lambda definition: definition.lines.start)
