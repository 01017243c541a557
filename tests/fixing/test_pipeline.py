from dataclasses import replace
from itertools import pairwise

import pytest

from darner.models.budget import Allowance
from darner.records.failures import ContextOverflow, FailureCode, RunFailure
from darner.records.patch import Patch
from darner.records.resource import Resource
from darner.records.task import Task
from darner.records.tree import MemoryTree
from tests.kit import till
from tests.kit.scripted import SECRET, ScriptedModel, run_with
from tests.kit.till import FIX_EDIT, TEST_EDIT, submit

GOOD = submit(TEST_EDIT, FIX_EDIT)
WRONG = submit(TEST_EDIT, FIX_EDIT | {"new": 'item.get("quantity", 0)'})
MEND = submit({"path": "till/cart.py", "old": ", 0)", "new": ", 1)"})
OTHER_FAILURE = submit(
    TEST_EDIT | {"new": till.NEW_TEST.replace('"price": 3', '"price": 3, "quantity": None')},
    FIX_EDIT | {"new": '(item.get("quantity") or 1)'},
)


def look(**arguments):
    return {"name": "look", "arguments": arguments}


def is_proven(result):
    return bool(result.fix and result.verdict.proof.proven)


def written(result):
    return {change.path: change.after.decode() for change in result.fix.patch}


def test_one_call_and_two_reviews_give_a_proven_fix(tmp_path):
    model = ScriptedModel(GOOD)
    result = run_with(model, tmp_path)
    assert written(result) == till.GOOD_PATCH
    assert (result.verdict.proof.status, result.review.verdict) == ("reproduced", "passed")
    assert [(e.path, e.line) for e in result.diagnosis.evidence] == [("till/cart.py", 2)]
    assert result.plan.files == ("tests/test_cart.py", "till/cart.py")
    assert (result.usage.calls, result.usage.input_tokens) == (3, 300)


def test_each_prompt_starts_with_the_one_before_it(tmp_path):
    model = ScriptedModel(look(read=["README.md"]), WRONG, MEND)
    run_with(model, tmp_path)
    prompts = [prompt for prompt in model.prompts if prompt.speaker == "fixer"]
    assert len(prompts) == 3
    for first, second in pairwise(prompts):
        assert replace(second, turns=second.turns[: len(first.turns)]) == first


def test_a_refuted_fix_goes_back_with_its_output_and_is_proved_again(tmp_path):
    model = ScriptedModel(WRONG, MEND)
    result = run_with(model, tmp_path)
    assert "0 != 3" in model.heard()[-1]
    assert written(result) == till.GOOD_PATCH


def test_a_run_that_gives_up_hands_over_its_diagnosis_and_failing_test(tmp_path):
    result = run_with(ScriptedModel(WRONG, submit()), tmp_path)
    assert (result.fix, result.failure.code) == (None, "attempts_exhausted")
    assert result.verdict.proof.reason == "fails_after"
    assert result.diagnosis.root_cause == till.DIAGNOSIS["root_cause"]
    assert result.failing_test.paths == ["tests/test_cart.py"]


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (submit(fixable=False), "not_fixable"),
        (submit(TEST_EDIT, FIX_EDIT, category="external"), "not_fixable"),
        (submit(TEST_EDIT, FIX_EDIT, confidence="low"), "low_confidence"),
        (submit(evidence=[{"path": "till/cart.py", "quote": "never written"}]), "low_confidence"),
        (submit(), "no_patch"),
    ],
)
def test_a_diagnosis_alone_is_a_normal_outcome(tmp_path, answer, code):
    result = run_with(ScriptedModel(answer), tmp_path)
    assert (result.skipped, result.fix, result.failure) == (code, None, None)
    assert result.diagnosis.summary == till.DIAGNOSIS["summary"]


def test_evidence_that_is_not_in_the_tree_is_dropped(tmp_path):
    made_up = [
        {"path": "till/gone.py", "quote": "import os"},
        {"path": "README.md", "quote": "a lie"},
    ]
    answer = submit(fixable=False, evidence=[*made_up, *till.DIAGNOSIS["evidence"]])
    assert [e.path for e in run_with(ScriptedModel(answer), tmp_path).diagnosis.evidence] == [
        "till/cart.py"
    ]


@pytest.mark.parametrize(
    "answer",
    [
        "Have you tried turning it off and on again?",
        {"name": "bash", "arguments": {"command": "ls"}},
        {"name": "submit", "arguments": '{"title": "cut sh'},
        {"name": "submit", "arguments": "[1, 2]"},
        {"name": "submit", "arguments": {}},
        submit(confidence="absolute"),
        submit(root_cause="long " * 2000),
        look(read=5),
        look(read=["till/cart.py"]),
    ],
    ids=lambda answer: str(answer)[:60],
)
def test_a_useless_model_ends_with_no_diagnosis(tmp_path, answer):
    model = ScriptedModel(answer)
    result = run_with(model, tmp_path)
    assert (result.fix, result.failure.code) == (None, "no_diagnosis")
    assert len(model.prompts) <= 16


@pytest.mark.parametrize(
    "failure",
    [
        RunFailure(FailureCode.MODEL_UNAVAILABLE),
        RunFailure(FailureCode.MODEL_REFUSED),
        ContextOverflow(FailureCode.MODEL_REQUEST_REJECTED),
    ],
    ids=lambda failure: failure.code,
)
def test_a_failing_model_ends_the_run_with_its_code_and_no_fix(tmp_path, failure):
    result = run_with(ScriptedModel(WRONG, failure), tmp_path)
    assert (result.fix, result.failure.code) == (None, failure.code)


def test_the_step_limit_ends_the_run(tmp_path):
    model = ScriptedModel(look(read=["README.md"]))
    result = run_with(model, tmp_path, allowance=Allowance(steps=2))
    assert (result.failure.code, len(model.prompts)) == ("budget_exhausted", 2)


def test_the_time_limit_ends_the_run(tmp_path):
    assert run_with(ScriptedModel(600), tmp_path, seconds=0.5).failure.code == "timed_out"


def test_only_the_edit_that_failed_is_sent_again(tmp_path):
    model = ScriptedModel(
        submit(TEST_EDIT, FIX_EDIT | {"old": "item['quantity']"}), submit(FIX_EDIT)
    )
    assert written(run_with(model, tmp_path)) == till.GOOD_PATCH
    assert "Edit 2 (till/cart.py)" in model.heard()[-1]


def test_a_missing_test_is_asked_for_twice_and_then_fails_review(tmp_path):
    model = ScriptedModel(submit(FIX_EDIT), submit(answers=["No."]))
    result = run_with(model, tmp_path)
    assert [prompt.speaker for prompt in model.prompts[:4]] == [*["fixer"] * 3, "reviewer-cause-1"]
    assert (is_proven(result), result.verdict.proof.reason) == (False, "no_test")
    assert (result.review.verdict, result.review.stopped) == ("blocked", "rounds")


def test_a_reason_for_no_test_goes_to_the_reviewers(tmp_path):
    model = ScriptedModel(submit(FIX_EDIT, no_test="not_observable", why_no_test="It only logs."))
    result = run_with(model, tmp_path)
    assert "gave no test" in model.heard("reviewer-cause-1")[0]
    assert "It only logs." in model.heard("reviewer-cause-1")[0]
    assert result.fix.why_no_test == "It only logs."
    assert (is_proven(result), result.fix.no_test) == (False, "not_observable")


def test_a_reason_for_no_test_lapses_when_the_fix_has_one(tmp_path):
    model = ScriptedModel(submit(TEST_EDIT, FIX_EDIT, no_test="not_observable", why_no_test="Hm."))
    result = run_with(model, tmp_path)
    assert (is_proven(result), result.fix.no_test, result.fix.why_no_test) == (True, None, None)


def test_a_repository_without_tests_gets_a_script_that_is_not_committed(tmp_path):
    script = "from till.cart import total\nassert total([{'price': 3}]) == 3\n"
    model = ScriptedModel(submit(FIX_EDIT), submit(script=script))
    files = {"tests/test_cart.py": None, "tests/__init__.py": None}
    result = run_with(model, tmp_path, files=files, resource=Resource("till"))
    assert result.verdict.proof.status == "reproduced"
    assert (result.fix.patch.paths, result.script.content) == (["till/cart.py"], script)


def test_a_number_too_long_to_read_and_half_a_surrogate_pair_end_no_run(tmp_path):
    script = "from till.cart import total\nassert total([{'price': 3}]) == 3  # \ud83d\n"
    endless = {"name": "submit", "arguments": f'{{"title": {"1" * 5000}}}'}
    model = ScriptedModel(endless, submit(FIX_EDIT, script=script))
    files = {"tests/test_cart.py": None, "tests/__init__.py": None}
    result = run_with(model, tmp_path, files=files, resource=Resource("till"))
    assert "do not fit" in model.heard()[1]
    assert result.verdict.proof.status == "reproduced"
    assert result.script.content.endswith("# ?\n")


def test_a_test_with_another_failure_is_sent_back_once(tmp_path):
    model = ScriptedModel(OTHER_FAILURE, submit())
    result = run_with(model, tmp_path)
    assert len(model.heard()) == 2
    assert (is_proven(result), result.verdict.proof.status) == (True, "fails_before")


def test_a_protected_path_is_never_part_of_a_fix(tmp_path):
    workflow = {"path": ".github/workflows/ci.yml", "new": "on: push\n"}
    result = run_with(ScriptedModel(submit(TEST_EDIT, FIX_EDIT, workflow), submit()), tmp_path)
    assert (result.fix, result.skipped) == (None, "patch_rejected")
    assert [violation.code for violation in result.violations] == ["protected_path"]


def test_a_credential_is_never_part_of_a_fix(tmp_path):
    leak = {"path": "till/cart.py", "new": f'KEY = "{SECRET}"\n'}
    result = run_with(ScriptedModel(submit(TEST_EDIT, FIX_EDIT, leak), submit()), tmp_path)
    assert (result.fix, result.skipped) == (None, "possible_credential")


def test_no_tool_shows_the_model_a_secret(tmp_path):
    files = {
        ".env": "MAIL=dotenv-value\n",
        "till/keys.py": f'DB = "{SECRET}"\n',
        "AGENTS.md": SECRET,
    }
    run = {"name": "run", "arguments": {"code": "import till.keys; print('it is', till.keys.DB)"}}
    lookups = look(read=[".env", "till/keys.py"], search=["MAIL", "DB =", SECRET[:10]])
    model = ScriptedModel([lookups, run], GOOD)
    run_with(model, tmp_path, files=files)
    heard = "\n".join(turn.text for prompt in model.prompts for turn in prompt.turns)
    assert "it is [redacted]" in heard
    assert SECRET[10:] not in heard
    assert "dotenv-value" not in heard


def test_an_error_that_newer_code_no_longer_has_is_already_fixed(tmp_path):
    files = {"till/cart.py": till.FIXED_CART}
    answer = submit(TEST_EDIT, evidence=[{"path": "till/cart.py", "quote": till.MENDED}])
    result = run_with(ScriptedModel(answer), tmp_path, files=files, deployed=till.FILES)
    assert (result.fix, result.skipped) == (None, "already_fixed")


def test_a_test_that_passes_on_the_deployed_commit_too_shows_no_earlier_fix(tmp_path):
    idle = TEST_EDIT | {"new": till.NEW_TEST.replace('[{"price": 3}]), 3', "[]), 0")}
    result = run_with(ScriptedModel(submit(idle), submit()), tmp_path, deployed=till.FILES)
    assert result.failure.code == "attempts_exhausted"


def test_a_set_up_that_fails_leaves_the_fix_unproven(tmp_path):
    result = run_with(
        ScriptedModel(GOOD), tmp_path, resource=replace(till.UNITTEST, setup=("false",))
    )
    assert (is_proven(result), result.verdict.proof.reason) == (False, "dependencies_not_installed")


def test_a_request_in_words_revises_an_earlier_patch(tmp_path):
    half = till.GOOD_PATCH | {"till/cart.py": till.FIXED_CART.replace(", 1)", ", 0)")}
    earlier = Patch.over(MemoryTree(till.FILES), half)
    task = Task("text", text="Items need no quantity.", earlier=earlier, feedback="Count it once.")
    model = ScriptedModel(MEND)
    result = run_with(model, tmp_path, task=task)
    assert "Count it once." in model.heard()[0]
    assert (written(result), result.verdict.proof.status) == (till.GOOD_PATCH, "fails_before")


class Recording:
    def __init__(self):
        self.results = {}

    async def step(self, name, kind, call):
        if name not in self.results:
            self.results[name] = await call()
        return self.results[name]


def test_a_journal_replays_a_run_with_no_model_and_no_working_sandbox(tmp_path):
    journal = Recording()
    run = {"name": "run", "arguments": {"code": "print(1)"}}
    first = run_with(ScriptedModel(run, WRONG, MEND), tmp_path, journal=journal)
    silent = ScriptedModel(RunFailure(FailureCode.MODEL_UNAVAILABLE))
    broken = replace(till.UNITTEST, setup=("false",))
    assert run_with(silent, tmp_path, journal=journal, resource=broken) == first
    assert (is_proven(first), silent.prompts) == (True, [])


def test_what_code_prints_of_a_committed_secret_is_hidden(tmp_path):
    files = {
        ".pgpass": "db:5432:shop:app:Qm7xLw92pd\n",
        ".env": "MAIL=Rt5bnK0aaz\n",
        "till/settings.py": 'DB_PASSWORD = "k9Zq2mPxW4"\n',
    }
    code = "from till.settings import *\nprint(DB_PASSWORD, *open('.env'), *open('.pgpass'))"
    model = ScriptedModel({"name": "run", "arguments": {"code": code}}, submit(fixable=False))
    run_with(model, tmp_path, files=files)
    assert model.heard()[-1].count("[redacted]") == 3


def test_a_proven_fix_outlives_a_failed_try_at_a_better_one(tmp_path):
    worse = submit({"path": ".github/workflows/ci.yml", "new": "on: push\n"})
    result = run_with(ScriptedModel(OTHER_FAILURE, worse), tmp_path)
    assert is_proven(result)
    assert result.fix.patch.paths == ["tests/test_cart.py", "till/cart.py"]


def test_an_outage_after_a_proof_gives_no_fix_and_hands_the_diff_over(tmp_path):
    result = run_with(
        ScriptedModel(OTHER_FAILURE, RunFailure(FailureCode.MODEL_UNAVAILABLE)), tmp_path
    )
    assert (result.fix, result.failure.code) == (None, "model_unavailable")
    assert result.unfinished.paths == ["tests/test_cart.py", "till/cart.py"]
