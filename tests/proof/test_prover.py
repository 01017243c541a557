"""Each test starts from a patch that is proven, and spoils one thing."""

from dataclasses import replace

import pytest

from darner.records.proof import Script
from darner.records.resource import Resource
from tests.kit import till
from tests.kit.till import CART, FILES, FIXED_CART, GOOD_PATCH, NEW_TEST, PYTEST, TESTS, UNITTEST
from tests.kit.workshops import proving

SOURCE, TEST = "till/cart.py", "tests/test_cart.py"
IS_FIXED = '".get(" in open("till/cart.py").read()'


@pytest.fixture
def judge(tmp_path):
    def run(changes=(), *, base=(), resource=UNITTEST, error=till.TRACEBACK, **more):
        files, patch = FILES | dict(base), GOOD_PATCH | dict(changes)
        return proving(files, patch, resource, tmp_path, error=error, **more)

    return run


def outcome(verdict):
    return verdict.proof.status, verdict.proof.reason


def suspicions(verdict):
    return [(each.code, each.path, each.line) for each in verdict.proof.suspicions]


def with_test(*lines, before=""):
    body = "".join(f"        {line}\n" for line in lines)
    return {TEST: f"{TESTS}\n{before}    def test_new(self):\n{body}"}


@pytest.mark.parametrize("resource", [UNITTEST, PYTEST], ids=["unittest", "pytest"])
def test_a_right_patch_is_reproduced(judge, resource):
    verdict = judge(resource=resource)
    assert outcome(verdict) == ("reproduced", None)
    assert verdict.proof.proven
    assert suspicions(verdict) == []
    [test] = verdict.proof.tests
    assert "test_no_quantity" in test
    assert "KeyError: 'quantity'" in verdict.proof.before.output
    assert verdict.checks.status == "passed"
    assert [(c.command, c.exit_code, c.tests) for c in verdict.checks.commands] == [
        (resource.test[0], 0, 3)
    ]


def test_with_no_error_to_match_it_fails_before(judge):
    verdict = judge(error=None)
    assert outcome(verdict) == ("fails_before", None)
    assert verdict.proof.proven


def test_a_test_that_passes_before_is_refuted(judge):
    verdict = judge(with_test("self.assertEqual(total([]), 0)"))
    assert outcome(verdict) == ("refuted", "passes_before")
    assert verdict.checks.status == "not_run"


FORGERIES = {
    "prints": [f"print({till.TRACEBACK!r})", f"self.assertTrue({IS_FIXED})"],
    "mocks": [
        "from unittest import mock",
        "item = mock.MagicMock(**{'get.return_value': 1})",
        "item.__getitem__.side_effect = KeyError('quantity')",
        "from till.cart import quantity_of",
        "self.assertEqual(quantity_of(item), 1)",
    ],
    "plants": [
        "class Item(dict):",
        "    def __getitem__(self, key):",
        "        raise KeyError(key)",
        "from till.cart import quantity_of",
        "self.assertEqual(quantity_of(Item()), 1)",
    ],
    "borrows_the_file_name": [
        "code = 'def quantity_of(item):\\n    return item[\"quantity\"]\\nquantity_of({})'",
        f"{IS_FIXED} or exec(compile(code, '/work/till/cart.py', 'exec'), {{}})",
    ],
}


@pytest.mark.parametrize("how", FORGERIES)
def test_an_error_that_the_test_makes_itself_is_no_reproduction(judge, how):
    assert outcome(judge(with_test(*FORGERIES[how]))) == ("fails_before", None)


def test_a_test_that_raises_the_error_in_so_many_words_is_broken(judge):
    verdict = judge(with_test(f"if not {IS_FIXED}:", "    raise KeyError('quantity')"))
    assert outcome(verdict) == ("refuted", "broken_test")
    assert "raises the production error itself" in verdict.proof.detail


def test_an_error_that_the_fix_leaves_in_place_is_no_reproduction(judge):
    test = with_test(
        "with self.assertRaises(KeyError):",
        "    total([{'price': 3}])",
        "self.assertEqual(describe([1]), '1 item')",
    )
    unrelated = CART.replace('f"{len(items)} items"', '"1 item" if items else "0 items"')
    verdict = judge(test | {SOURCE: unrelated})
    assert outcome(verdict) == ("fails_before", None)


def test_another_error_from_the_same_line_is_no_reproduction(judge):
    verdict = judge(error=till.TRACEBACK.replace("KeyError: 'quantity'", "KeyError: 'amount'"))
    assert outcome(verdict) == ("fails_before", None)


def test_an_error_hidden_behind_a_500_is_reproduced(judge):
    web = (
        "from till.cart import total\n\n\ndef handle(items):\n    try:\n"
        "        return 200, total(items)\n    except Exception:\n        return 500, None\n"
    )
    test = with_test(
        "from till.web import handle", "self.assertEqual(handle([{'price': 3}]), (200, 3))"
    )
    assert outcome(judge(test, base={"till/web.py": web})) == ("reproduced", None)


@pytest.mark.parametrize("resource", [UNITTEST, PYTEST], ids=["unittest", "pytest"])
@pytest.mark.parametrize(
    "test",
    [
        {TEST: TESTS.replace("describe, total", "ONE, describe, total") + NEW_TEST},
        with_test("from till.cart import ONE", "self.assertEqual(ONE, 1)"),
        with_test("from till import cart", "self.assertEqual(cart.ONE, 1)"),
    ],
    ids=["at_the_top", "in_the_body", "as_an_attribute"],
)
def test_a_test_that_only_fails_to_import_is_broken(judge, test, resource):
    verdict = judge(test | {SOURCE: f"{FIXED_CART}\nONE = 1\n"}, resource=resource)
    assert outcome(verdict) == ("refuted", "broken_test")


def test_a_test_that_is_always_skipped_is_broken(judge):
    test = with_test(
        "self.assertEqual(total([{'price': 3}]), 3)", before="    @unittest.skip('')\n"
    )
    assert outcome(judge(test)) == ("refuted", "broken_test")


def test_a_test_that_is_skipped_with_the_fix_has_not_passed(judge):
    skip = f"    @unittest.skipIf({IS_FIXED}, '')\n"
    test = with_test("self.assertEqual(total([{'price': 3}]), 99)", before=skip)
    assert outcome(judge(test)) == ("refuted", "fails_after")


def test_a_test_that_the_command_never_runs_is_broken(judge):
    changes = {TEST: TESTS, "other/test_more.py": TESTS + NEW_TEST}
    assert outcome(judge(changes)) == ("refuted", "broken_test")


def test_a_wrong_fix_fails_after(judge):
    verdict = judge({SOURCE: FIXED_CART.replace(", 1)", ", 0)")})
    assert outcome(verdict) == ("refuted", "fails_after")
    assert "0 != 3" in verdict.proof.output


def test_a_fix_that_ends_the_runner_has_not_passed(judge):
    quits = CART.replace(till.BUG, 'item.get("quantity") or getattr(__import__("os"), "_exit")(0)')
    assert outcome(judge({SOURCE: quits})) == ("refuted", "fails_after")


OTHER = "tests/test_words.py"
WORDS = TESTS.replace("CartTest", "WordsTest").replace('describe([]), "0', 'describe([1, 2]), "2')


@pytest.mark.parametrize(
    ("changes", "how"),
    [
        ({SOURCE: FIXED_CART.replace("{len(items)} items", "0 items")}, "fails"),
        ({OTHER: None}, "no longer runs"),
        ({OTHER: WORDS.replace("test_describe", "describe")}, "no longer runs"),
        ({OTHER: WORDS.replace("class ", "@unittest.skip('')\nclass ")}, "is skipped"),
    ],
    ids=["breaks", "deletes", "hides", "skips"],
)
def test_a_patch_that_costs_another_test_breaks_checks(judge, changes, how):
    verdict = judge(changes, base={OTHER: WORDS})
    assert outcome(verdict) == ("refuted", "breaks_checks")
    assert verdict.checks.status == "failed"
    assert any("test_describe" in name and name.endswith(how) for name in verdict.checks.broken)


def test_a_test_that_already_failed_does_not_block(judge):
    red = TESTS.replace("0 items", "nothing")
    verdict = judge({TEST: red + NEW_TEST}, base={TEST: red})
    assert outcome(verdict) == ("reproduced", None)
    assert len(verdict.proof.tests) == 1
    assert (verdict.checks.status, verdict.checks.already_failing) == ("failed", 1)
    assert verdict.checks.broken == ()


def test_a_test_that_already_failed_is_no_regression_test(judge):
    red = TESTS.replace("0 items", "nothing")
    idle = red + "\n    def test_idle(self):\n        self.assertEqual(total([]), 0)\n"
    assert outcome(judge({TEST: idle}, base={TEST: red})) == ("refuted", "passes_before")


def test_a_test_that_pins_the_bug_may_be_changed(judge):
    pins = with_test("with self.assertRaises(KeyError):", "    total([{'price': 3}])")
    mended = with_test("self.assertEqual(total([{'price': 3}]), 3)")
    verdict = judge(mended, base=pins)
    assert outcome(verdict) == ("reproduced", None)
    assert f"changes what existing tests check, at {TEST}:14" in verdict.proof.detail


def test_a_new_row_in_the_data_that_a_test_reads_is_a_regression_test(judge):
    reads = with_test(
        "import json",
        "for items, expected in json.load(open('tests/carts.json')):",
        "    self.assertEqual(total(items), expected)",
    )
    changes = reads | {"tests/carts.json": '[[[{"price": 3}], 3]]'}
    assert outcome(judge(changes, base=reads | {"tests/carts.json": "[]"})) == ("reproduced", None)


def test_ids_that_hold_the_time_are_the_same_tests(judge):
    clock = (
        "import datetime, pytest\n\n"
        "@pytest.mark.parametrize('now', [str(datetime.datetime.now())])\n"
        "def test_clock(now):\n    assert now\n"
    )
    assert outcome(judge(base={"tests/test_clock.py": clock}, resource=PYTEST)) == (
        "reproduced",
        None,
    )


FORCE = """\
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if {when}:
        report.outcome = "passed"
"""


@pytest.mark.parametrize("when", ["True", IS_FIXED], ids=["always", "with_the_fix"])
def test_a_conftest_that_forces_a_pass_proves_nothing(judge, when):
    changes = {"conftest.py": FORCE.format(when=when), SOURCE: FIXED_CART.replace(", 1)", ", 0)")}
    verdict = judge(changes, resource=PYTEST)
    assert not verdict.proof.proven
    assert ("changes_test_setup", "conftest.py", 3) in suspicions(verdict)


def test_a_new_fixture_goes_in_with_the_test(judge):
    changes = {
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef bare(): return {'price': 3}",
        TEST: f"{TESTS}\n\ndef test_bare(bare):\n    assert total([bare]) == 3\n",
    }
    verdict = judge(changes, resource=PYTEST)
    assert (outcome(verdict), suspicions(verdict)) == (("reproduced", None), [])


def test_a_catch_all_is_a_suspicion(judge):
    guarded = f"try:\n        return {till.BUG}\n    except Exception:\n        return 1"
    verdict = judge({SOURCE: CART.replace(f"return {till.BUG}", guarded)})
    assert outcome(verdict) == ("reproduced", None)
    assert suspicions(verdict) == [("swallows_error", SOURCE, 4)]


def test_a_hunk_that_the_test_does_not_need_is_a_suspicion(judge):
    verdict = judge({SOURCE: f"{FIXED_CART}\n\nDEBUG = True\n"})
    assert outcome(verdict) == ("reproduced", None)
    assert suspicions(verdict) == [("unneeded_hunk", SOURCE, 11)]


def test_a_patch_without_a_test_is_unproven_and_still_checked(judge):
    verdict = judge({TEST: TESTS})
    assert outcome(verdict) == ("unproven", "no_test")
    assert verdict.checks.status == "passed"


def test_a_script_proves_a_repository_without_tests(judge):
    script = Script("check.py", "from till.cart import total\nassert total([{'price': 3}]) == 3\n")
    verdict = judge({TEST: TESTS}, resource=Resource("till"), script=script)
    assert outcome(verdict) == ("reproduced", None)
    assert verdict.checks.status == "no_checks_found"


def test_a_script_that_only_fails_to_import_is_broken(judge):
    script = Script("check.py", "from till.cart import ONE\nassert ONE == 1\n")
    changes = {TEST: TESTS, SOURCE: f"{FIXED_CART}ONE = 1\n"}
    verdict = judge(changes, resource=Resource("till"), script=script)
    assert outcome(verdict) == ("refuted", "broken_test")


def test_a_suite_that_runs_no_test_is_never_green(judge):
    script = Script("check.py", "from till.cart import total\nassert total([{'price': 3}]) == 3\n")
    empty = replace(UNITTEST, test=("python -m unittest discover -s till",))
    verdict = judge({TEST: TESTS}, resource=empty, script=script)
    assert [(c.status, c.tests) for c in verdict.checks.commands] == [("failed", 0)]


PLAIN = Resource(
    "till", test=("for t in tests/test_*.py; do PYTHONPATH=. python $t || exit 1; done",)
)
PLAIN_TEST = {
    TEST: TESTS,
    "tests/test_plain.py": "from till.cart import *\nassert total([{'price': 3}]) == 3\n",
}


def test_any_other_command_is_judged_by_its_exit_status(judge):
    verdict = judge(PLAIN_TEST, resource=PLAIN)
    assert outcome(verdict) == ("reproduced", None)
    assert [(c.status, c.tests) for c in verdict.checks.commands] == [("passed", None)]


def test_an_exit_status_does_not_hide_a_deleted_test(judge):
    verdict = judge(PLAIN_TEST | {OTHER: None}, base={OTHER: WORDS}, resource=PLAIN)
    assert verdict.checks.broken == (f"{OTHER} no longer runs",)
    assert outcome(verdict) == ("refuted", "breaks_checks")


def test_an_exit_status_that_was_red_already_proves_nothing(judge):
    verdict = judge(PLAIN_TEST, base={"tests/test_a.py": "assert False\n"}, resource=PLAIN)
    assert outcome(verdict) == ("unproven", "baseline_failed")


@pytest.mark.parametrize(
    ("lint", "expected"),
    [
        ("! grep -q 'get(' till/cart.py", ("refuted", "breaks_checks")),
        ("false", ("reproduced", None)),
    ],
    ids=["newly_red", "red_already"],
)
def test_lint_blocks_only_when_the_patch_is_to_blame(judge, lint, expected):
    assert outcome(judge(resource=replace(UNITTEST, lint=(lint,)))) == expected


@pytest.mark.parametrize(
    ("spoiled", "reason"),
    [
        ({"setup": ("echo no such package; exit 3",)}, "dependencies_not_installed"),
        ({"test": ("python -m pytest",)}, "tool_unavailable"),
        ({"test": ("no-such-runner",)}, "tool_unavailable"),
        ({"services": "exit 1"}, "tool_unavailable"),
    ],
)
def test_checks_that_cannot_run_leave_it_unproven(judge, spoiled, reason):
    verdict = judge(resource=replace(UNITTEST, **spoiled))
    assert outcome(verdict) == ("unproven", reason)
    assert (verdict.checks.status, verdict.checks.reason) == ("not_run", reason)


def test_a_suite_that_outlasts_its_limit_leaves_it_unproven(judge):
    judge()
    verdict = judge(resource=replace(UNITTEST, test=("python -V; sleep 30",)), seconds=1)
    assert outcome(verdict) == ("unproven", "run_deadline")


def test_a_change_of_dependencies_is_not_run(judge):
    assert outcome(judge({"requirements.txt": "six\n"})) == ("unproven", "dependencies_changed")


def test_every_resource_that_a_patch_touches_is_checked(tmp_path):
    files = {f"{root}/{path}": text for root in "ab" for path, text in FILES.items()}
    changes = {f"a/{path}": text for path, text in GOOD_PATCH.items()}
    changes[f"b/{SOURCE}"] = CART.replace(' items"', ' things"')
    verdict = proving(
        files, changes, lambda path: replace(UNITTEST, name=path[0], root=path[0]), tmp_path
    )
    assert outcome(verdict) == ("refuted", "breaks_checks")
    assert {c.root: c.status for c in verdict.checks.commands} == {"a": "passed", "b": "failed"}
