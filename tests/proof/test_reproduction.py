"""Which raises are the production error, from made-up runs."""

import pytest

from darner.proof.check import Check
from darner.proof.quarry import Quarry
from darner.proof.regression import Runs, failing_before
from darner.proof.reproduction import why_not_reproduced
from darner.proof.runners.observation import Observation, Outcome, Sighting, TestResult
from darner.records.event import Frame, Raised
from darner.records.patch import Patch
from darner.records.tree import MemoryTree
from tests.kit.till import production_error

SHOP = """\
def quote(row, code):
    first = PRICES[row["name"]]
    second = PRICES[code]
    return add(
        first[code],
    )
"""
TREE = MemoryTree({"shop.py": SHOP, "cart.ts": "function total(item) {\n  return item.a.b\n}\n"})
TEST = "test_shop.py::test_new"


def traceback(line, message, *, quoted=True):
    code = f"    {SHOP.splitlines()[line - 1].strip()}\n" if quoted else ""
    head = f'Traceback (most recent call last):\n  File "/srv/shop.py", line {line}, in quote\n'
    return f"{head}{code}KeyError: {message}\n"


def quarry(error, test="quote({}, 'winter')"):
    return Quarry(production_error(TREE, error), TREE, Patch.over(TREE, {"test_shop.py": test}))


def sighting(line, message, test=TEST):
    frames = (Frame("test_shop.py", 1, "test_new"), Frame("shop.py", line, "quote"))
    return Sighting(Raised("KeyError", message, frames), False, test)


def run(*sightings, outcome=Outcome.FAILED, output=""):
    tests = (TestResult(TEST, "test_shop.py", outcome, output),)
    return Check("pytest", "", 1, None, 0, Observation("pytest", tests, sightings, True, "", True))


@pytest.mark.parametrize(
    ("error", "seen", "matches"),
    [
        (traceback(2, "'tea'"), sighting(2, "'tea'"), True),
        (traceback(2, "'tea'"), sighting(3, "'tea'"), False),
        (traceback(2, "'tea'", quoted=False), sighting(3, "'tea'"), True),
        (traceback(4, "'tea'"), sighting(5, "'tea'"), True),
        (traceback(2, "'summer'"), sighting(2, "'winter'"), True),
        (traceback(2, "'sku-8112'"), sighting(2, "'winter'"), True),
        (traceback(2, "no coupon summer sale"), sighting(2, "no coupon winter"), True),
        (traceback(2, "no coupon summer"), sighting(2, "no shelf winter"), False),
        (traceback(2, "'summer'"), sighting(2, "'autumn'"), False),
        (traceback(2, "'name'"), sighting(2, "'winter'"), False),
        (traceback(2, "'summer'", quoted=False), sighting(3, "'winter'"), False),
    ],
)
def test_it_comes_from_the_same_statement_and_differs_only_in_data(error, seen, matches):
    assert bool(quarry(error).genuine(run(seen))) == matches


def test_a_key_that_the_source_names_is_not_the_data_of_a_test():
    hunted = quarry(traceback(2, "'summer'"), "quote({'name': 1}, 2)")
    assert hunted.genuine(run(sighting(2, "'name'"))) == []


@pytest.mark.parametrize(("line", "matches"), [(7, True), (8, False)])
def test_a_build_of_the_culprit_is_the_culprit(line, matches):
    hunted = quarry("TypeError: no\n    at total (/srv/dist/cart.js:7:3)\n")
    seen = Sighting(Raised("TypeError", "no", (Frame("dist/cart.js", line, "total"),)), False, TEST)
    assert bool(hunted.genuine(run(seen))) == matches


CATCHES = {"shop.py": f"{SHOP}try: pass\nexcept KeyError: pass\n"}


@pytest.mark.parametrize(
    ("fix", "test", "output", "is_reproduced"),
    [
        (CATCHES, "get()", "KeyError: 'tea'", True),
        (CATCHES, "get()", "500 != 404", True),
        ({"web.py": "@app.errorhandler(KeyError)\n"}, "get()", "500 != 404", True),
        ({"web.py": "try: pass\nexcept OSError: pass\n"}, "get()", "500 != 404", False),
        (CATCHES, "with raises(KeyError): get()", "nothing was logged", False),
        ({"shop.py": f"{SHOP}x = 1  # except tea\n"}, "get()", "KeyError: 'tea'", False),
    ],
)
def test_an_error_that_is_still_raised_must_now_be_handled(fix, test, output, is_reproduced):
    seen = sighting(2, "'tea'")
    before, after = run(seen, output=output), run(sighting(3, "'tea'"), outcome=Outcome.PASSED)
    runs = Runs(None, before, before, after, hits=[seen])
    hunted, source = quarry(traceback(2, "'tea'"), test), Patch.over(TREE, fix)
    assert (why_not_reproduced(hunted, runs, before.seen.tests, source) is None) == is_reproduced


@pytest.mark.parametrize(("raiser", "count"), [(TEST, 1), ("test_shop.py::test_old", 0)])
def test_a_failure_to_import_counts_only_in_the_test_that_saw_the_error(raiser, count):
    before = run(outcome=Outcome.BROKEN)
    runs = Runs(None, before, before, run(), hits=[sighting(2, "'tea'", raiser)])
    assert len(failing_before(runs, ["test_shop.py"])) == count
