import pytest
import yaml

from darner.policy.workflows import gates, label_adders, privileges
from darner.policy.workflows.reasons import GateFlaw, LabelRisk, Privilege
from tests.kit.workflows import (
    ACTION,
    CALLED,
    GATE,
    LOCAL,
    MAIN,
    OTHER,
    SECRET,
    call,
    composite,
    job,
    judge,
    uses,
    workflow,
)

FILES = {
    MAIN: workflow(["pull_request_target", "push"], a=call(secrets="inherit")),
    CALLED: workflow("workflow_call", inner=job(uses(LOCAL))),
    ACTION: composite({"run": "make"}),
    OTHER: workflow("schedule", other=job(env=SECRET)),
}


def digest(changes=None, **options):
    files = {**FILES, **(changes or {})}
    return judge(files[MAIN], files, **options).jobs[0].sha256


@pytest.mark.parametrize(
    ("family", "module"), [(Privilege, privileges), (GateFlaw, gates), (LabelRisk, label_adders)]
)
def test_each_code_has_words_and_a_function_of_its_name(family, module):
    for code in family:
        assert code.message and code.remedy and callable(getattr(module, code.value))


@pytest.mark.parametrize("path", [MAIN, CALLED, ACTION])
def test_an_edit_to_anything_the_verdict_read_changes_the_hash(path):
    assert digest({path: {**FILES[path], "name": "edited"}}) != digest()


def test_other_facts_change_the_hash():
    assert digest(base_branch="trunk") != digest()


def test_the_stage_comments_and_unrelated_files_leave_the_hash():
    saved = "# Note\r\n" + yaml.dump(FILES[MAIN], sort_keys=False, line_break="\r\n")
    assert digest({MAIN: saved, OTHER: "", "app.py": ""}, stage="queue") == digest()


def test_each_job_has_its_own_hash():
    first, second = judge(workflow(a=job(env=SECRET), b=job(env=SECRET))).jobs
    assert first.sha256 != second.sha256


def test_the_hash_of_a_gated_job_covers_what_may_add_its_label():
    gated = {MAIN: workflow(a=job(if_=GATE, env=SECRET))}
    assert digest({**gated, OTHER: {**FILES[OTHER], "name": "edited"}}) != digest(gated)
