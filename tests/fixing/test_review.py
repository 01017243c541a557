import pytest

from darner.models.budget import Allowance
from darner.records.failures import ContextOverflow, FailureCode, RunFailure
from tests.kit import till
from tests.kit.scripted import ScriptedModel, run_with
from tests.kit.till import FIX_EDIT, TEST_EDIT, report, submit

GOOD = submit(TEST_EDIT, FIX_EDIT)
ANSWER = submit(answers=["The README says so."])
COMMENT = {"path": "till/cart.py", "old": "def quantity_of", "new": "# Optional.\ndef quantity_of"}
DOWN = RunFailure(FailureCode.MODEL_UNAVAILABLE)


def finding(severity):
    return {"severity": severity, "file": "till/cart.py", "line": 2, "explanation": "Why one?"}


def standing(review):
    return review.verdict, review.rounds, review.stopped, len(review.open_findings)


def test_the_two_reviewers_have_their_own_briefs_and_fresh_contexts(tmp_path):
    model = ScriptedModel(GOOD)
    run_with(model, tmp_path, files={"till/AGENTS.md": "Prices are cents."})
    _, first, second = model.prompts
    assert first.instructions != second.instructions
    assert len(first.turns) == len(second.turns) == 1
    assert f"+    return {till.MENDED}" in first.turns[0].text
    assert "Prices are cents." in second.turns[0].text


def test_reviewers_are_told_which_file_is_deleted_or_made_empty(tmp_path):
    gone, empty = {"path": "till/old.py", "delete": True}, {"path": "till/blank.py"}
    model = ScriptedModel(submit(TEST_EDIT, FIX_EDIT, gone, empty))
    run_with(model, tmp_path, files={"till/old.py": "RATE = 2\n"})
    diff = model.heard("reviewer-cause-1")[0].partition("<diff>")[2].partition("</diff>")[0]
    assert "--- a/till/old.py\n+++ /dev/null\n" in diff
    assert "b/till/blank.py\nnew file" in diff
    assert "a/till/cart.py" not in diff


def test_a_finding_sends_the_fix_back_and_the_next_round_reads_the_answer(tmp_path):
    revision = submit(COMMENT, answers=["Said why in a comment."])
    model = ScriptedModel(GOOD, revision, reviewer_cause_1=[report(finding("minor"))])
    result = run_with(model, tmp_path)
    assert standing(result.review) == ("passed", 2, None, 0)
    assert [one.explanation for one in result.review.settled_findings] == ["Why one?"]
    assert "Why one?" in model.heard()[-1]
    second_round = model.heard("reviewer-callers-2")[0]
    assert "Said why in a comment." in second_round
    assert "+# Optional." in second_round.partition("<changed_since>")[2]
    assert b"# Optional." in result.fix.patch.changes[1].after


@pytest.mark.parametrize(
    ("severity", "expected"),
    [
        ("nit", ("passed", 1, None, 0)),
        ("minor", ("passed", 2, None, 1)),
        ("major", ("blocked", 3, "rounds", 1)),
        ("critical", ("blocked", 3, "rounds", 1)),
    ],
)
def test_a_finding_that_stays_counts_by_its_severity(tmp_path, severity, expected):
    model = ScriptedModel(GOOD, ANSWER, reviewer=[report(finding(severity))])
    review = run_with(model, tmp_path).review
    assert (standing(review), review.settled_findings) == (expected, ())


def test_unanswered_findings_are_asked_for_once(tmp_path):
    model = ScriptedModel(GOOD, submit(), round_1=[report(finding("major"))])
    assert standing(run_with(model, tmp_path).review) == ("passed", 2, None, 0)
    assert len(model.heard()) == 3


@pytest.mark.parametrize(
    ("revision", "stopped"),
    [
        ("I would rather not.", "no_revision"),
        (DOWN, "no_revision"),
        (submit(fixable=False), "no_revision"),
        (ContextOverflow(FailureCode.MODEL_REQUEST_REJECTED), "context_limit"),
        (
            submit({"path": "till/cart.py", "old": ", 1)", "new": ", 0)"}, answers=["Ok"]),
            "no_revision",
        ),
    ],
    ids=["prose", "outage", "withdrawn", "overflow", "refuted"],
)
def test_without_a_sound_revision_the_reviewed_version_stays(tmp_path, revision, stopped):
    model = ScriptedModel(GOOD, revision, round_1=[report(finding("minor"))])
    result = run_with(model, tmp_path)
    assert standing(result.review) == ("changes_requested", 1, stopped, 1)
    assert result.fix.patch.changes[1].after.decode() == till.FIXED_CART


def test_a_budget_that_runs_out_stops_the_review(tmp_path):
    model = ScriptedModel(GOOD, ANSWER, reviewer=[report(finding("major"))])
    result = run_with(model, tmp_path, allowance=Allowance(steps=3))
    assert standing(result.review) == ("blocked", 1, "budget_exhausted", 1)


def test_time_that_runs_out_stops_the_review(tmp_path):
    run_with(ScriptedModel(GOOD), tmp_path)
    result = run_with(ScriptedModel(GOOD, reviewer=[600]), tmp_path, seconds=8)
    assert standing(result.review) == ("error", 0, "timed_out", 0)


@pytest.mark.parametrize(
    ("reviewers", "expected"),
    [
        ({"reviewer": [DOWN]}, ("error", 0, "too_few_reviewers", 0)),
        ({"reviewer": ["Looks good to me!"]}, ("error", 0, "too_few_reviewers", 0)),
        ({"reviewer": [{"name": "report", "arguments": {}}]}, ("error", 0, "too_few_reviewers", 0)),
        ({"reviewer_cause_1": [DOWN]}, ("error", 1, "too_few_reviewers", 0)),
        (
            {"round_1": [report(finding("major"))], "round_2": [DOWN]},
            ("error", 1, "reviewers_failed", 1),
        ),
    ],
)
def test_a_reviewer_that_does_not_finish_passes_nothing(tmp_path, reviewers, expected):
    assert standing(run_with(ScriptedModel(GOOD, ANSWER, **reviewers), tmp_path).review) == expected


def test_questions_and_observations_do_not_send_the_fix_back(tmp_path):
    question = {"kind": "billing", "question": "Charge for one?", "file": "till/cart.py", "line": 2}
    model = ScriptedModel(
        GOOD, reviewer=[report(questions=[question], observations=["Old carts."])]
    )
    review = run_with(model, tmp_path).review
    assert standing(review) == ("passed", 1, None, 0)
    assert [each.kind for each in review.person_reasons] == ["billing"]
    assert review.observations == ("Old carts.",)


def test_a_choice_needs_a_person_unless_both_reviewers_clear_it(tmp_path):
    model = ScriptedModel(
        submit(TEST_EDIT, FIX_EDIT, choices=["One", "Two", "Three"], not_fixed="The importer."),
        reviewer_cause_1=[report(cleared_choices=[1, 2])],
        reviewer_callers_1=[report(cleared_choices=[1])],
    )
    result = run_with(model, tmp_path)
    assert result.review.choices_to_confirm == ("Two", "Three")
    assert (len(result.fix.choices), result.fix.not_fixed) == (3, "The importer.")


LOOSENED = {"path": "tests/test_cart.py", "old": 'describe([]), "0 items"', "new": "1, 1"}


@pytest.mark.parametrize(
    ("verdict", "expected", "questions"),
    [
        ({"harmless_signs": [1]}, "passed", []),
        ({"weakening_signs": [1]}, "blocked", []),
        ({}, "passed", ["not_reviewable"]),
    ],
)
def test_each_sign_of_a_weakened_test_gets_a_verdict(tmp_path, verdict, expected, questions):
    model = ScriptedModel(
        submit(TEST_EDIT, FIX_EDIT, LOOSENED), ANSWER, reviewer=[report(**verdict)]
    )
    review = run_with(model, tmp_path).review
    assert (review.verdict, [each.kind for each in review.person_reasons]) == (expected, questions)
    assert sum("what existing tests check" in said for said in model.heard()) == 1


def test_suspicions_go_to_the_reviewers(tmp_path):
    model = ScriptedModel(
        submit(TEST_EDIT, FIX_EDIT, {"path": "till/cart.py", "new": "DEBUG = 1\n"})
    )
    run_with(model, tmp_path)
    assert "Check till/cart.py:11" in model.heard("reviewer-callers-1")[0]


def test_a_revision_that_undoes_the_whole_fix_leaves_no_patch(tmp_path):
    undo = [
        {"path": "till/cart.py", "old": till.MENDED, "new": till.BUG},
        {"path": "tests/test_cart.py", "old": till.NEW_TEST, "new": ""},
    ]
    model = ScriptedModel(GOOD, submit(*undo), submit(), round_1=[report(finding("major"))])
    result = run_with(model, tmp_path)
    assert (result.fix, result.skipped) == (None, "no_patch")
