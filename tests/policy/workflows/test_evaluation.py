import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.policy.workflows.evaluation import StartingWith, truth
from darner.policy.workflows.expressions import parse

KNOWN = {("event",): "push", ("branch",): StartingWith("darner/")}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("event == 'PUSH'", True),
        ("event != 'push'", False),
        ("other == 'push'", None),
        ("other && false", False),
        ("other || always()", True),
        ("other || false", None),
        ("null == '0.0' && '' == 0 && true == '1'", True),
        ("null == 'a' || NaN == NaN || NaN", False),
        ("(other && '') == false", None),
        ("""contains(fromJSON('["a", "Push"]'), event)""", True),
        ("""contains(fromJSON('["a"]'), event)""", False),
        ("contains(fromJSON('{'), event)", None),
        ("startsWith(event, 'pu') && endsWith(event, 'SH') && contains(event, 'us')", True),
        ("startsWith(branch, 'Darn')", True),
        ("startsWith(branch, 'darner/fix')", None),
        ("startsWith(branch, 'other/')", False),
        ("branch == 'main'", False),
        ("branch == 'darner/a'", None),
        ("endsWith(branch, '/')", None),
        ("'é' == 'É'", None),
    ],
)
def test_what_is_known_decides_and_nothing_else(source, expected):
    assert truth(parse(source), KNOWN) is expected


leaves = st.sampled_from(["a", "b", "''", "'d'", "'d/'", "'d/x'", "'x'", "0", "true", "null"])
forms = ["({} && {})", "({} || {})", "({} == {})", "({} != {})", "!({} && {})"]
forms += ["startsWith({}, {})", "endsWith({}, {})", "contains({}, {})"]
sources = st.recursive(
    leaves, lambda inner: st.builds(str.format, st.sampled_from(forms), inner, inner), max_leaves=5
)


@given(sources, st.sampled_from(["", "x", "yx"]), st.sampled_from([None, "", "d/", "0", 1.0]))
def test_learning_more_never_overturns_an_answer(source, rest, other):
    early = truth(parse(source), {("a",): StartingWith("d/")})
    late = truth(parse(source), {("a",): "d/" + rest, ("b",): other})
    assert early is None or late is None or early is late
