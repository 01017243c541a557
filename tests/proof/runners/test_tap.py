from darner.proof.runners.tap import read_tap
from darner.records.tree import MemoryTree
from tests.proof.runners.projects import outcomes, result_of

NESTED = """\
TAP version 14
1..2
# Subtest: test/cart.js
    # Subtest: total
        ok 1 - adds up
        not ok 2 - rounds
          ---
          message: |
            ok 7 - quoted, not a result
          ...
        ok 3 - discounts # SKIP later
        not ok 4 - refunds # TODO
        1..4
    not ok 1 - total # time=3.1ms
    1..1
not ok 1 - test/cart.js # time=250ms
not ok 2 - test/unparsable.js # time=90ms
"""


def read(text):
    tree = MemoryTree({"web/test/cart.js": "", "web/test/unparsable.js": ""})
    return read_tap(text, root="web", tree=tree)


def test_subtests_are_named_by_their_parents_and_file():
    seen = read(NESTED)
    assert outcomes(seen) == {
        "web/test/cart.js > total > adds up": "passed",
        "web/test/cart.js > total > rounds": "failed",
        "web/test/cart.js > total > discounts": "skipped",
        "web/test/cart.js > total > refunds": "skipped",
        "web/test/cart.js > total": "failed",
        "web/test/cart.js": "failed",
        "web/test/unparsable.js": "broken",
    }
    assert seen.complete
    assert result_of(seen, "rounds").file == "web/test/cart.js"
    assert "quoted, not a result" in result_of(seen, "rounds").output
    assert read(NESTED.replace("\n", "\r\n")).tests == seen.tests


def test_a_stream_that_falls_short_of_its_plan_is_incomplete():
    assert not read("1..2\nok 1 - first\n").complete
    assert not read("TAP version 13\nok 1 - first\n").complete
    assert not read("1..1\nok 1 - first\nBail out! No database.\n").complete


def test_output_that_declares_nothing_is_not_tap():
    assert read("ok 1 file copied\nok\n") is None


def test_a_real_runner_without_a_probe_is_read_from_its_output(new_node_project):
    tests = "require('tape')('sums', (t) => { t.ok(1, 'same'); t.equal(1, 2, 'same'); t.end(); })"
    seen = new_node_project({"a.js": tests}).run(
        "env -u DARNER_REPORTS $(node -p process.execPath) a.js"
    )
    assert (seen.runner, seen.complete) == ("tap", True)
    assert outcomes(seen) == {"same": "passed", "same #2": "failed"}
    assert "expected: 2" in seen.tests[1].output
