import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.proof.pairing import pair
from darner.proof.runners.observation import Outcome, TestResult


def results(*ids):
    return {each: TestResult(each, None, Outcome.PASSED) for each in ids}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("t.py::test_age[2027-01-02 10:00:01]", "t.py::test_age[2027-01-02 10:00:07]"),
        ("t.py::test_token[xkQpw]", "t.py::test_token[Lmzzq]"),
        ("formats 1798884000123", "formats 1798884007456"),
        ("parses Sat Jan 02 2027 23:59:59", "parses Sun Jan 03 2027 00:00:04"),
        (
            "finds 0b7f6c1e-3a52-4f0e-9d0c-6f1b2a3c4d5e",
            "finds 9d0c6f1b-3a52-4f0e-0b7f-2a3c4d5e6c1e",
        ),
    ],
)
def test_an_id_that_changes_by_itself_is_the_same_test(first, second):
    assert pair(results(first), results(second))[first].id == second


@pytest.mark.parametrize(
    ("first", "second"),
    [("t.py::test_case_1", "t.py::test_case_2"), ("app/[id].test.js::a", "app/[id].test.js::b")],
)
def test_a_renamed_test_is_another_test(first, second):
    assert pair(results(first), results(second)) == {}


def test_a_parameter_that_was_dropped_stays_missing():
    assert list(pair(results("t::a[1]", "t::a[2]"), results("t::a[2]"))) == ["t::a[2]"]


IDS = st.lists(st.from_regex(r"t::[ab](\[[0-3]\])?", fullmatch=True), unique=True)


@given(IDS, IDS)
def test_no_result_stands_for_two_tests_and_equal_ids_always_pair(first, second):
    pairs = pair(results(*first), results(*second))
    assert len({test.id for test in pairs.values()}) == len(pairs)
    assert all(pairs[each].id == each for each in set(first) & set(second))
