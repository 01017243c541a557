from dataclasses import replace

import pytest

from darner.publishing.handover import Terms
from darner.publishing.holds import against_ci, draft_reason, run_holds
from darner.records.holds import HoldCode, hold
from darner.records.review import Question, QuestionKind
from tests.kit.handovers import BLOCKED, UNPROVEN, handover


@pytest.mark.parametrize("kind", QuestionKind)
def test_only_a_question_about_merging_lets_ci_start(kind):
    given = handover()
    review = replace(given.review, person_reasons=(Question(kind, "?"),), choices_to_confirm=("a",))
    holds = run_holds(replace(given, review=review))
    assert [one.code for one in holds] == ["choices_to_confirm", kind]
    assert bool(against_ci(holds)) is (kind not in ("billing", "breaks_contract"))


def test_a_sensitive_path_keeps_ci_from_starting_and_a_risky_change_does_not():
    holds = against_ci(map(hold, (HoldCode.RISKY_CHANGE, HoldCode.SENSITIVE_PATH)))
    assert [one.code for one in holds] == ["sensitive_path"]


@pytest.mark.parametrize(
    ("flaw", "terms", "outside_ci", "reason"),
    [
        ({}, Terms(), False, None),
        ({}, Terms(), True, "open_pr"),
        ({}, Terms(may_merge=True), True, None),
        ({}, Terms(always_draft=True), False, "open_pr"),
        ({"review": BLOCKED}, Terms(), False, "open_pr"),
        ({"review": BLOCKED}, Terms(may_merge=True), False, "review_unresolved"),
        ({"verdict": UNPROVEN}, Terms(may_merge=True), False, "unproven"),
    ],
)
def test_why_a_fix_is_a_draft(flaw, terms, outside_ci, reason):
    assert draft_reason(handover(**flaw), terms, outside_ci) == reason
