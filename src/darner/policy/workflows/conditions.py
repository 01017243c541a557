"""A job's `if`, and the labels that it waits for."""

import re
from dataclasses import dataclass
from functools import lru_cache

from darner.policy.workflows.evaluation import SUCCESS, Known, truth
from darner.policy.workflows.expressions import (
    STATUS_FUNCTIONS,
    BadExpression,
    Context,
    Expression,
    Literal,
    Operation,
    embedded,
    parse,
    walk,
)

LABEL = ("github", "event", "label", "name")
SENDER = ("github", "event", "sender", "type")
ACTION = ("github", "event", "action")
EVENT_NAME = ("github", "event_name")
HEAD_REF = ("github", "head_ref")

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LABEL_TESTS = ("==", "contains")
_STATUS_CALL = re.compile(rf"\b({'|'.join(STATUS_FUNCTIONS)})\s*\(", re.IGNORECASE)


@dataclass(frozen=True)
class Condition:
    """`source` has no `${{ }}` around it. With a `flaw`, it is not read and so may be true."""

    source: str
    expression: Expression | None = None
    flaw: str = ""

    def rules_out(self, known: Known) -> bool:
        return self.expression is not None and truth(self.expression, known) is False

    def is_skipped_with(self, need: str, known: Known) -> bool:
        """A skipped job skips those that need it, unless they call a status function."""
        if not _STATUS_CALL.search(self.source):
            return True
        return self.rules_out({**known, SUCCESS: False, ("needs", need, "result"): "skipped"})

    def requires(self, name: tuple[str, ...], known: Known) -> frozenset[str]:
        """The strings that this name equals whenever the condition is true, in lower case."""
        return _required(self.expression, name, known) if self.expression else frozenset()

    @property
    def labels_named(self) -> list[str]:
        """The strings that the condition compares with a label, in any way, in lower case."""
        nodes = walk(self.expression) if self.expression else ()
        tests = [
            n.operands for n in nodes if isinstance(n, Operation) and n.operator in _LABEL_TESTS
        ]
        return [
            literal.value.lower()
            for operands in tests
            for literal, other in (operands, operands[::-1])
            if isinstance(literal, Literal) and isinstance(literal.value, str) and _is_label(other)
        ]

    @property
    def mentions_labels(self) -> bool:
        return "label" in self.source.lower()


@lru_cache(maxsize=1024)
def read_condition(text: str) -> Condition:
    try:
        if sources := embedded(text):
            if text != "${{" + sources[0] + "}}":
                return Condition(text, flaw="text around its ${{ }} makes it a string")
            text = sources[0]
        if not text.isascii():
            return Condition(text, flaw="it has a character outside ASCII")
        expression = parse(text.strip() or "true")
    except BadExpression as error:
        return Condition(text, flaw=str(error))
    if any(map(_compares_a_negation, walk(expression))):
        return Condition(text, flaw="a ! stands directly before a comparison")
    return Condition(text.strip(), expression)


def _is_label(expression: Expression) -> bool:
    match expression:
        case Operation("[]", (Operation("[]", (Context(path), _)), _)):
            return path[-1] == "labels"
    return isinstance(expression, Context) and expression.path == LABEL


def _compares_a_negation(expression: Expression) -> bool:
    match expression:
        case Operation(sign, (Operation("!"), _)):
            return sign in _COMPARISONS
    return False


def _required(expression: Expression, name: tuple[str, ...], known: Known) -> frozenset[str]:
    match expression:
        case Operation("&&", terms):
            return frozenset().union(*(_required(term, name, known) for term in terms))
        case Operation("||", terms):
            ways = [_required(t, name, known) for t in terms if truth(t, known) is not False]
            return frozenset.intersection(*ways) if ways else frozenset()
        case Operation(
            "==", (Context(path), Literal(str(text))) | (Literal(str(text)), Context(path))
        ) if path == name:
            return frozenset({text.lower()})
    return frozenset()
