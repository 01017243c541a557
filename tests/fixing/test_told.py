"""The pipeline on a scanner's finding, and on a person's report."""

import pytest

from darner.fixing.requests import is_own_request
from darner.records.task import Place, Task
from tests.kit import till
from tests.kit.scripted import ScriptedModel, run_with
from tests.kit.till import FIX_EDIT, TEST_EDIT, report, submit

FINDING = Task("finding", text="An item may lack a quantity.", places=(Place("till/cart.py", 2),))
IDLE_TEST = TEST_EDIT | {"new": till.NEW_TEST.replace("3}", '3, "quantity": 1}')}

WORDS = "Please add a way to count the items"
FEATURE = [
    {"path": "till/cart.py", "new": "\n\ndef count(items):\n    return len(items)\n"},
    {"path": "tests/test_cart.py", "old": "import describe", "new": "import count, describe"},
    TEST_EDIT | {"new": "\n    def test_count(self):\n        self.assertEqual(count([{}]), 1)\n"},
]
BUILD_IT = submit(*FEATURE, category="improvement", request="add a way to count the items")


def test_a_finding_is_demonstrated_by_a_failing_test(tmp_path):
    model = ScriptedModel(submit(TEST_EDIT, FIX_EDIT))
    result = run_with(model, tmp_path, task=FINDING)
    assert (result.verdict.proof.status, result.review.verdict) == ("fails_before", "passed")
    assert "def quantity_of" in model.heard()[0]


@pytest.mark.parametrize(
    "then",
    [
        submit(),
        submit(TEST_EDIT | {"old": IDLE_TEST["new"], "new": ""}, no_test="not_observable"),
    ],
    ids=["insists", "drops the test"],
)
def test_a_finding_whose_test_passes_without_the_fix_ends_without_one(tmp_path, then):
    result = run_with(ScriptedModel(submit(IDLE_TEST, FIX_EDIT), then), tmp_path, task=FINDING)
    assert (result.fix, result.skipped) == (None, "not_reproduced")


def test_what_the_reporter_asked_for_is_built_and_proved(tmp_path):
    result = run_with(ScriptedModel(BUILD_IT), tmp_path, task=Task("report", own_words=WORDS))
    assert (result.diagnosis.requested, result.verdict.proof.proven) == (True, True)


def test_what_someone_else_asked_for_is_not_built(tmp_path):
    task = Task("report", text=f"Kim: {WORDS}", own_words="Look at this thread")
    result = run_with(ScriptedModel(BUILD_IT, submit(category=None)), tmp_path, task=task)
    assert (result.fix, result.skipped, result.diagnosis.requested) == (None, "not_fixable", False)


def test_no_other_kind_of_task_is_a_request(tmp_path):
    model = ScriptedModel(submit(TEST_EDIT, FIX_EDIT, request=WORDS))
    result = run_with(model, tmp_path, task=Task("text", text=WORDS, own_words=WORDS))
    assert (bool(result.fix), result.diagnosis.requested) == (True, False)


def test_reviewers_hold_what_nobody_asked_for(tmp_path):
    model = ScriptedModel(
        BUILD_IT, submit(answers=["Kept."], category=None), reviewer=[report(unasked=["An export"])]
    )
    review = run_with(model, tmp_path, task=Task("report", own_words=WORDS)).review
    assert review.verdict == "blocked"
    assert review.open_findings[0].explanation == "Nobody asked for this: An export"


@pytest.mark.parametrize(
    ("quote", "words", "expected"),
    [
        ("add a  CSV export", "Could you add a csv export?", True),
        ("合計金額を表示して", "画面に合計金額を表示してください", True),
        ("add a PDF export", "Could you add a csv export?", False),
        ("add", "Could you add a csv export?", False),
        ("", "", False),
        (None, "Could you add a csv export?", False),
        ("add a csv export", "&gt; add a csv export\nWhy does this crash?", False),
        ("add a csv export", "It logs ```add a csv export```", False),
        ("you add an export", "Could you\n> no\nadd an export", False),
    ],
)
def test_a_request_is_a_quotation_of_the_reporters_own_words(quote, words, expected):
    assert is_own_request(quote, words) is expected
