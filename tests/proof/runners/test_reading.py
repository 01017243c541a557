import json

from hypothesis import given
from hypothesis import strategies as st

from darner.proof.runners.reading import OUTPUT_CHARS, observe
from darner.records.tree import MemoryTree
from darner.sandbox.interface import CommandResult

START = {"kind": "start", "runner": "pytest", "watched": True}
END = {"kind": "end", "complete": True}
SIGHTING = {"kind": "sighting", "type": "E", "message": "", "frames": [], "forged": False}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def result(name, outcome="passed", output=""):
    return {"kind": "test", "id": name, "file": None, "outcome": outcome, "output": output}


def read(reports, output="", limit=None):
    finished = CommandResult("make test", 1, output, 0, limit, reports)
    return observe(finished, root="", tree=MemoryTree({"go.mod": "module a", "a_test.go": ""}))


def test_an_unknown_runner_leaves_only_its_output():
    seen = read({}, "\x1b[32m3 passed\x1b[0m")
    assert (seen.runner, seen.tests, seen.watched, seen.output) == (None, (), False, "3 passed")


def test_a_run_that_reached_a_limit_is_incomplete():
    reports = {"tests.jsonl": lines(START, END)}
    assert read(reports).complete
    assert not read(reports, limit="time").complete


def test_a_sighting_goes_to_the_namesake_that_failed():
    tests = lines(START, result("a"), result("a", "failed"), END)
    sightings = lines({**SIGHTING, "test": "a"}, {**SIGHTING, "test": "a suite's hook"})
    seen = read({"tests.jsonl": tests, "sightings.jsonl": sightings})
    assert [sighting.test for sighting in seen.sightings] == ["a #2", None]


def test_long_failure_text_keeps_both_ends():
    failure = result("a", "failed", "first" + "." * 50_000 + "last")
    (test,) = read({"tests.jsonl": lines(START, failure)}).tests
    assert len(test.output) <= OUTPUT_CHARS
    assert (test.output[:5], test.output[-4:]) == ("first", "last")


def test_a_damaged_line_costs_only_itself():
    junk = b'\xff\n{"kind": "end", "x": ' + b"[" * 100_000 + b'\n{"kind": "test", "id": 3}\n'
    seen = read({"tests.jsonl": lines(START) + junk + lines(result("a"), END)})
    assert ([test.id for test in seen.tests], seen.complete) == (["a"], True)


@given(st.lists(st.sampled_from(["a", "b", "a #2", "a #3", "a #2 #2"])))
def test_every_result_is_kept_under_an_id_of_its_own(names):
    seen = read({"tests.jsonl": lines(START, *map(result, names))})
    assert len({test.id for test in seen.tests}) == len(names)


FIELDS = st.sampled_from([*START, *SIGHTING, *result(""), "Action", "Package", "Test", "Output"])
WORDS = st.sampled_from(["start", "test", "sighting", "watching", "fail", "pass", "failed", "a"])
VALUES = st.recursive(WORDS | st.none() | st.booleans() | st.text(), st.lists, max_leaves=4)
REPORTS = st.binary() | st.lists(st.dictionaries(FIELDS, VALUES)).map(lambda each: lines(*each))
TAP = st.sampled_from(["ok", "not ok 1", "1..2", "---", "...", "# x", "TAP version 13", "\ud800"])
OUTPUT = st.lists(st.tuples(st.integers(0, 9), TAP | st.text())).map(
    lambda rows: "\n".join(" " * indent + text for indent, text in rows)
)


@given(
    st.dictionaries(st.sampled_from(["tests.jsonl", "sightings.jsonl", "go-test.jsonl"]), REPORTS),
    OUTPUT,
)
def test_junk_never_raises_or_yields_results_without_a_runner(reports, output):
    seen = read(reports, output)
    assert seen.runner is not None or not seen.tests
