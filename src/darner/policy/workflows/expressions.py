"""Parses the expression language of Actions. What it is not sure of, it refuses."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

# GitHub's own limits.
MAX_LENGTH = 21_000
MAX_DEPTH = 50

STATUS_FUNCTIONS = ("always", "cancelled", "failure", "success")
_ARGUMENT_COUNTS = {
    **dict.fromkeys(STATUS_FUNCTIONS, range(1)),
    **dict.fromkeys(("contains", "endswith", "startswith"), range(2, 3)),
    **dict.fromkeys(("fromjson", "tojson"), range(1, 2)),
    **dict.fromkeys(("format", "hashfiles"), range(1, 256)),
    "case": range(3, 256, 2),
    "join": range(1, 3),
}
_KEYWORDS = {"true": True, "false": False, "null": None, "NaN": math.nan, "Infinity": math.inf}
_NUMBER = r"0x[0-9a-fA-F]++|0o[0-7]++|[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_TOKEN = re.compile(
    rf"""[ \t\r\n]*+(?:
        (?P<text>'(?>(?:[^']|'')*)')
      | (?P<number>{_NUMBER})(?![\w.'*+-])
      | (?P<name>[A-Za-z_][\w-]*+)
      | (?P<sign>&&|\|\||[=!<>]=|[!<>()\[\].,*])
    )""",
    re.VERBOSE | re.ASCII,
)
# Braces inside a quoted string don't close an expression.
_EMBEDDED = re.compile(r"\$\{\{((?>(?:[^'}]|'[^']*+'?|\}(?!\}))*))(\}\})?")


class BadExpression(Exception):
    pass


@dataclass(frozen=True)
class Literal:
    value: str | float | bool | None


@dataclass(frozen=True)
class Context:
    """A name such as `github.event.action`: its parts in lower case, and as it was written."""

    path: tuple[str, ...]
    spelling: str


@dataclass(frozen=True)
class Operation:
    """`operator` is a sign such as `&&`, `[]` for an index, or a function's name in lower case."""

    operator: str
    operands: tuple["Expression", ...]


Expression: TypeAlias = Literal | Context | Operation


def parse(source: str) -> Expression:
    if len(source) > MAX_LENGTH:
        raise BadExpression("it is too long")
    return _Parser(source).whole()


def embedded(text: str) -> list[str]:
    """The source inside each `${{ }}` of a text."""
    found = _EMBEDDED.findall(text)
    if found and not found[-1][1]:
        raise BadExpression("a ${{ is never closed")
    return [source for source, _ in found]


def walk(expression: Expression) -> Iterator[Expression]:
    waiting = [expression]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Operation):
            waiting += reversed(node.operands)


def as_number(text: str) -> float:
    """The number that GitHub reads a string as, when it compares it to another type."""
    text = text.strip()
    if not re.fullmatch(rf"{_NUMBER}|0b[01]++|[-+]?Infinity", text):
        return math.nan if text else 0.0
    if text.startswith(("0x", "0o", "0b")):
        return float(min(int(text, 0), 2**1000))
    return float(text)


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def _tokens(source: str) -> Iterator[_Token]:
    position = 0
    while found := _TOKEN.match(source, position):
        kind = found.lastgroup or ""
        yield _Token(kind, found[kind], found.start(kind))
        position = found.end()
    if rest := source[position:].strip(" \t\r\n"):
        raise BadExpression(f"{rest[:20]!r} is not expected")
    yield _Token("end", "", position)


class _Parser:
    """Recursive descent, from the loosest operator to the tightest."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._ahead = list(_tokens(source))[::-1]
        self._depth = 0

    def whole(self) -> Expression:
        expression = self._either()
        if self._ahead[-1].kind != "end":
            raise self._unexpected()
        return expression

    def _either(self) -> Expression:
        depth = self._descend()
        expression = self._joined("||", lambda: self._joined("&&", self._equality))
        self._depth = depth
        return expression

    def _joined(self, sign: str, term: Callable[[], Expression]) -> Expression:
        terms = [term()]
        while self._take(sign):
            terms.append(term())
        return Operation(sign, tuple(terms)) if len(terms) > 1 else terms[0]

    def _equality(self) -> Expression:
        return self._compared(("==", "!="), self._ordering)

    def _ordering(self) -> Expression:
        return self._compared(("<", "<=", ">", ">="), self._negation)

    def _compared(self, signs: tuple[str, ...], side: Callable[[], Expression]) -> Expression:
        depth = self._depth
        left = side()
        while sign := self._take(*signs):
            self._descend()
            left = Operation(sign, (left, side()))
        self._depth = depth
        return left

    def _negation(self) -> Expression:
        depth = self._depth
        if self._take("!"):
            self._descend()
            expression: Expression = Operation("!", (self._negation(),))
        else:
            expression = self._access()
        self._depth = depth
        return expression

    def _access(self) -> Expression:
        start = self._ahead[-1].start
        target = self._primary()
        while not isinstance(target, Literal) and (sign := self._take(".", "[")):
            self._descend()
            key = self._key(sign)
            if isinstance(target, Context) and isinstance(key, Literal) and type(key.value) is str:
                spelling = self._source[start : self._ahead[-1].start].strip()
                target = Context((*target.path, key.value.lower()), spelling)
            else:
                target = Operation("[]", (target, key))
        return target

    def _key(self, sign: str) -> Expression:
        if self._take("*"):
            key: Expression = Operation("*", ())
        elif sign == "[":
            key = self._either()
        elif self._ahead[-1].kind == "name":
            key = Literal(self._ahead.pop().text)
        else:
            raise self._unexpected()
        if sign == "[":
            self._expect("]")
        return key

    def _primary(self) -> Expression:
        if self._take("("):
            inner = self._either()
            self._expect(")")
            return inner
        if self._ahead[-1].kind in ("sign", "end"):
            raise self._unexpected()
        kind, text, _ = self._ahead.pop()
        if kind == "text":
            return Literal(text[1:-1].replace("''", "'"))
        if kind == "number":
            return Literal(as_number(text))
        if text in _KEYWORDS:
            return Literal(_KEYWORDS[text])
        return self._call(text) if self._take("(") else Context((text.lower(),), text)

    def _call(self, name: str) -> Expression:
        arguments: list[Expression] = []
        while not self._take(")"):
            if arguments:
                self._expect(",")
            arguments.append(self._either())
        if len(arguments) not in _ARGUMENT_COUNTS.get(name.lower(), ()):
            raise BadExpression(f"no function {name[:40]} takes {len(arguments)} arguments")
        return Operation(name.lower(), tuple(arguments))

    def _descend(self) -> int:
        if self._depth >= MAX_DEPTH:
            raise BadExpression("it is nested too deeply")
        self._depth += 1
        return self._depth - 1

    def _take(self, *signs: str) -> str | None:
        return self._ahead.pop().text if self._ahead[-1].text in signs else None

    def _expect(self, sign: str) -> None:
        if not self._take(sign):
            raise self._unexpected()

    def _unexpected(self) -> BadExpression:
        text = self._ahead[-1].text
        return BadExpression(f"{text[:20]!r} is not expected" if text else "it ends too early")
