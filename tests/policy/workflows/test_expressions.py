import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.policy.workflows.expressions import (
    BadExpression,
    Context,
    Literal,
    Operation,
    embedded,
    parse,
)


@pytest.mark.parametrize(
    ("source", "same"),
    [
        ("a || b && c", "a || (b && c)"),
        ("a && b == c", "a && (b == c)"),
        ("a == b < c", "a == (b < c)"),
        ("!a == b", "(!a) == b"),
        ("a == b != c", "(a == b) != c"),
        ("!f.*.x", "!(f[*]['x'])"),
        ("STARTSWITH(a,\n\t0x10)", "startsWith(a, 1.6e1)"),
    ],
)
def test_operators_bind_as_on_github(source, same):
    assert parse(source) == parse(same)


def test_a_name_keeps_its_spelling():
    assert parse(" Secrets['My-Key'] ") == Context(("secrets", "my-key"), "Secrets['My-Key']")


def test_an_index_may_be_computed():
    assert parse("a[format('it''s')]") == Operation(
        "[]", (Context(("a",), "a"), Operation("format", (Literal("it's"),)))
    )


@pytest.mark.parametrize(
    "source",
    [
        *("", "a &&", "a b", "a = b", "a & b", '"a"', "'a", "(a", "a)", "a[b", "a.", "a..b"),
        *("1a", "'a'.b", "unknown()", "always(1)", "contains(a)", "join(a,)", "é", "a\u00a0"),
        *(pytest.param(deep, id=deep[:6]) for deep in ("(" * 5000, "!" * 5000 + "a")),
        *(pytest.param("a" + tail * 3000, id=tail) for tail in (".b", "==b", " || a.long")),
    ],
)
def test_anything_else_is_refused(source):
    with pytest.raises(BadExpression):
        parse(source)


def test_braces_in_a_string_do_not_end_an_expression():
    assert embedded("it's ${{ f('}}', b) }} and ${{c}}") == [" f('}}', b) ", "c"]


def test_an_expression_that_is_never_closed_is_refused():
    with pytest.raises(BadExpression):
        embedded("${{ a }} ${{ 'b }}")


@given(st.lists(st.sampled_from([*"a.*[]()!,'1 ", "&&", "||", "==", "<", "join"])).map("".join))
def test_brackets_around_whatever_parses_change_nothing(source):
    parsed = None
    with contextlib.suppress(BadExpression):
        parsed = parse(source)
    assert parsed is None or parse(f"({source})") == parsed
