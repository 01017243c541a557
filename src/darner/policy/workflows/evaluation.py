"""Evaluates an expression of which only some names are known. None means "can't tell"."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from darner.policy.workflows.expressions import Context, Expression, Literal, Operation, as_number

Known: TypeAlias = Mapping[tuple[str, ...], object]

# The key under which `Known` gives the result of `success()`.
SUCCESS = ("success()",)
_UNKNOWN = object()


@dataclass(frozen=True)
class StartingWith:
    """A string of which only the start is known."""

    prefix: str


def truth(expression: Expression, known: Known) -> bool | None:
    match expression:
        case Operation("!", (operand,)):
            return _negated(truth(operand, known))
        case Operation("&&" | "||" as sign, terms):
            deciding = sign == "||"
            truths = {truth(term, known) for term in terms}
            return deciding if deciding in truths else None if None in truths else not deciding
        case Operation("!=", operands):
            return _negated(truth(Operation("==", operands), known))
        case Operation("==" | "contains" | "endswith" | "startswith" as test, (left, right)):
            return _test(test, _value(left, known), _value(right, known))
        case Operation("always"):
            return True
        case Operation("success"):
            return bool(known[SUCCESS]) if SUCCESS in known else None
        case Operation():
            return None
    value = _value(expression, known)
    if isinstance(value, StartingWith):
        return bool(value.prefix) or None
    # NaN is the one value that differs from itself, and it is false.
    return None if value is _UNKNOWN else bool(value) and value == value


def _negated(result: bool | None) -> bool | None:
    return None if result is None else not result


def _value(expression: Expression, known: Known) -> object:
    match expression:
        case Literal(value):
            return value
        case Context(path):
            return known.get(path, _UNKNOWN)
        case Operation("fromjson", (Literal(str(text)),)):
            return _list_of_strings(text)
        # These two give one of their operands, which need not be a boolean.
        case Operation("&&" | "||"):
            return _UNKNOWN
    result = truth(expression, known)
    return _UNKNOWN if result is None else result


def _list_of_strings(text: str) -> object:
    try:
        items = json.loads(text) if text.count("[") == 1 and "{" not in text else None
    except ValueError:
        return _UNKNOWN
    return items if isinstance(items, list) and all(type(i) is str for i in items) else _UNKNOWN


def _test(test: str, left: object, right: object) -> bool | None:
    match test, left, right:
        case "contains", list(items), _:
            results = {_test("==", item, right) for item in items}
            return True if True in results else None if None in results else False
        case ("==", str(text), StartingWith(prefix)) | ("==", StartingWith(prefix), str(text)):
            return None if _test("startswith", text, prefix) is not False else False
        case _, StartingWith(prefix), str(text):
            return _test_prefix(test, prefix, text)
        case _, str(whole), str(part):
            return _test_strings(test, whole, part)
        case "==", (None | int() | float() | str()) as a, (None | int() | float() | str()) as b:
            return _number(a) == _number(b)
    return None


def _test_prefix(test: str, prefix: str, text: str) -> bool | None:
    if test != "endswith" and _test_strings(test, prefix, text):
        return True
    if test == "startswith" and _test_strings(test, text, prefix) is False:
        return False
    return None


def _test_strings(test: str, whole: str, part: str) -> bool | None:
    """Case is ignored, and forges differ on what that means outside ASCII."""
    if not (whole + part).isascii():
        return None
    whole, part = whole.lower(), part.lower()
    return {
        "==": whole == part,
        "contains": part in whole,
        "endswith": whole.endswith(part),
        "startswith": whole.startswith(part),
    }[test]


def _number(value: float | str | None) -> float:
    return as_number(value) if isinstance(value, str) else float(value or 0)
