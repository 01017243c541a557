"""Where code gives a type up, as with `Any`. An import, a comment or a sentence only names one."""

import ast
import re
from collections.abc import Iterator

from darner.policy.files.code_lines import code_lines
from darner.policy.files.languages import language_of
from darner.records.syntax import parse_python
from darner.records.tree import decode

_IN_CODE = {
    "javascript": re.compile(
        r"""
          (?:(?P<cast>\bas)|=>|[:<,|=])\s*+
          (?P<any>any)\b(?!\ ?[(.])(?(cast)|(?!\ ?:))
          # In a sentence, another word follows.
          (?!\ (?!(?:as|satisfies|extends|in|instanceof)\b)[A-Za-z])
        | (?P<other>\bas\s(?:unknown|never)\b|^declare\ module\ ""(?=\ ?;?$))
        """,
        re.VERBOSE | re.MULTILINE,
    ),
    # Go's way to keep a name that nothing uses.
    "go": re.compile(r"(?P<unused>^(?:var )?_ ?= ?[\w.]+$)", re.MULTILINE),
}
# Only one that starts its line, since `/*` also stands in globs and patterns.
_BLOCK_COMMENT = re.compile(rb"^[ \t]*+/\*.*?(?:(\*/)|\Z)", re.MULTILINE | re.DOTALL)
_SCRIPT_IMPORT = re.compile(r"\bimport\s[\w\s,$]{0,200}+\{[\w\s,$]*+\}")
_PYTHON_IMPORT = re.compile(
    r"^[ \t]*+from [\w.]+ import (?:\((?>(?:[\w\s,]|#.*+)*)\)|(?>(?:[\w ,]|\\\n)*))", re.MULTILINE
)
_TYPING = ("t", "typing", "typing_extensions")
_ANY = re.compile(r"\bAny\b")
_TYPE_COMMENT = re.compile(r"# ?type:.{0,200}?\bAny\b")
# These fit wherever a value is wanted, so a cast to one hides as much as a cast to `Any`.
_BOTTOM_TYPES = ("Never", "NoReturn")


def lost_types(path: str, content: bytes | None) -> list[tuple[int, str]]:
    """The line of each, and how it is spelled."""
    language = language_of(path) or ""
    content = b"\n".join((content or b"").splitlines())
    if language == "python":
        return _in_python(content)
    if language not in _IN_CODE:
        return []
    content = _BLOCK_COMMENT.sub(lambda c: b"\n" * c[0].count(b"\n") if c[1] else c[0], content)
    bare = {line.number: " ".join(line.bare.split()) for line in code_lines(path, content)}
    code = "\n".join(bare.get(number, "") for number in range(1, max(bare, default=0) + 1))
    return list(_matches(_IN_CODE[language], _SCRIPT_IMPORT.sub(_line_breaks, code)))


def _in_python(content: bytes) -> list[tuple[int, str]]:
    text = decode(content)
    if (module := parse_python(content)) is None:
        # It may be valid in a newer Python. Whatever could be a use then counts.
        code = _PYTHON_IMPORT.sub(lambda i: i[0] if "Any as " in i[0] else _line_breaks(i), text)
        return list(_matches(_ANY, code))
    commented = [(line, "Any") for line, _ in _matches(_TYPE_COMMENT, text)]
    return sorted([*commented, *_Uses(module)])


class _Uses:
    """Follows the names under which a module imports `Any`, `cast` and `typing`."""

    def __init__(self, module: ast.Module) -> None:
        self._nodes = list(ast.walk(module))
        aliases = (node for node in self._nodes if isinstance(node, ast.alias))
        self._imported = {alias.asname: alias.name for alias in aliases if alias.asname}

    def __iter__(self) -> Iterator[tuple[int, str]]:
        # `typing.Any` can't be called, and protobuf's message of that name is.
        called = {node.func for node in self._nodes if isinstance(node, ast.Call)}
        for node in self._nodes:
            match node:
                case ast.alias(name="Any", asname=str(name)) if name != "Any":
                    yield node.lineno, "Any"
                case ast.Name() | ast.Attribute() if self._is_any(node) and node not in called:
                    yield node.end_lineno or node.lineno, "Any"
                case ast.Call(func) if self._name(func) == "cast":
                    named = (word.value for word in node.keywords if word.arg == "typ")
                    for kind in (*node.args[:1], *named):
                        yield from self._quoted(kind)
                        if (name := self._name(kind)) in _BOTTOM_TYPES:
                            yield kind.lineno, name
                case ast.AnnAssign(_, kind, ast.expr() as value) if self._name(kind) == "TypeAlias":
                    yield from self._quoted(value)
                case _:
                    written = getattr(node, "annotation", None) or getattr(node, "returns", None)
                    yield from self._quoted(written) if written else ()

    def _name(self, node: ast.expr) -> str:
        """The last part of a name, in quotes or not, as its own module spells it."""
        match node:
            case ast.Name(name) | ast.Constant(str(name)):
                return self._imported.get(name, name).rpartition(".")[2]
        return node.attr if isinstance(node, ast.Attribute) else ""

    def _is_any(self, node: ast.Name | ast.Attribute) -> bool:
        is_typings = isinstance(node, ast.Name) or self._name(node.value) in _TYPING
        return is_typings and self._name(node) == "Any"

    def _quoted(self, kind: ast.expr) -> Iterator[tuple[int, str]]:
        """The uses in those parts of a type that stand in quotes."""
        waiting: list[ast.AST] = [kind]
        while waiting:
            match node := waiting.pop():
                case ast.Subscript(generic) if self._name(generic) == "Literal":
                    pass
                case ast.Subscript(generic, ast.Tuple(parts)) if self._name(generic) == "Annotated":
                    waiting += parts[:1]
                case ast.Constant(str(text)):
                    for offset, line in enumerate(text.split("\n")):
                        words = (self._imported.get(w, w) for w in re.findall(r"\w+", line))
                        yield from ((node.lineno + offset, w) for w in words if w == "Any")
                case _:
                    waiting += ast.iter_child_nodes(node)


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, str]]:
    """Of each match, the last group that took part."""
    line, counted = 1, 0
    for found in pattern.finditer(text):
        group = found.lastgroup or 0
        line += text.count("\n", counted, found.start(group))
        counted = found.start(group)
        yield line, " ".join(found[group].split())


def _line_breaks(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
