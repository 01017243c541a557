import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.records.problem import Problem
from darner.server.mcp.protocol import result_of
from darner.server.mcp.shortening import fits, shortened


def test_a_long_text_keeps_both_ends_and_counts_what_it_lost():
    short = shortened({"id": "1", "log": "a" * 50_000 + "z" * 50_000})
    assert short["log"] == "a" * 16_000 + "[68000 characters left out]" + "z" * 16_000
    assert short["id"] == "1"


def test_a_long_list_keeps_both_ends_and_counts_what_it_lost():
    short = shortened({"frames": list(range(20_000))})
    assert short["frames"] == [*range(125), "[19750 items left out]", *range(19_875, 20_000)]


@given(st.characters(), st.integers(0, 20_000), st.integers(0, 12), st.integers(0, 2000))
def test_an_answer_comes_out_whole_or_fits_and_says_that_it_is_not(letter, length, rows, fields):
    answer = {"rows": [letter * length] * rows, "variables": {str(n): n for n in range(fields)}}
    short = shortened(answer)
    assert fits(short)
    assert short == answer if fits(answer) else "shortened" in short


def test_an_answer_that_cannot_be_cut_is_refused():
    with pytest.raises(Problem, match="too large"):
        shortened({"k" * 100_000: 1})


def test_half_a_surrogate_pair_can_be_sent():
    assert '"title":"é?"' in result_of({"title": "é\ud800"}).model_dump_json()
