"""Just enough reading of source code to find its parts."""

import ast
import re
import warnings
from functools import lru_cache

_STRING_OR_COMMENT = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?>(?:\\.|[^"\\\n])*)"?|'(?>(?:\\.|[^'\\\n])*)'?|`(?>(?:\\.|[^`\\])*)`?""",
    re.DOTALL,
)
_CLOSERS = {"(": ")", "{": "}"}


@lru_cache(maxsize=32)
def parse_python(content: bytes | None) -> ast.Module | None:
    """None for what this Python cannot parse, which may be valid in a newer one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(content or b"")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def lines_of(node: ast.stmt | ast.ExceptHandler) -> range:
    """A statement's line numbers, with its decorators."""
    first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", ()))])
    return range(first, (node.end_lineno or node.lineno) + 1)


def bare_code(text: str) -> str:
    """JavaScript, Go or the like, with strings and comments blanked and every offset kept."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def closing(code: str, opening: int) -> int:
    """The offset of the bracket that closes the one at `opening`, in `bare_code`."""
    opener = code[opening]
    depth = 0
    for found in re.compile(f"[{opener}{_CLOSERS[opener]}]").finditer(code, opening):
        depth += 1 if found[0] == opener else -1
        if depth == 0:
            return found.start()
    return len(code)


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
