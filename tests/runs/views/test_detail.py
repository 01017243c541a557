import json
from dataclasses import replace

import pytest
from sqlalchemy import insert

from darner.fixing.hiding import HIDDEN
from darner.fixing.views import result_view
from darner.projects.secrets import redactor_for, set_secrets
from darner.records.patch import Patch
from darner.records.run import Fix
from darner.runs.views.detail import run_detail
from darner.server.api.details import RunDetail
from darner.store.columns import new_id
from darner.store.tables.runs import spending
from tests.kit.handovers import DIAGNOSIS, TREE
from tests.kit.instances import api, make_issue, make_project, make_run, project_token
from tests.kit.results import finished_run, proven_result
from tests.kit.scripted import SECRET, redactor


@pytest.fixture
def project(instance):
    return make_project(instance)


def test_a_run_has_what_darner_fix_gives_and_what_the_list_gives(any_instance):
    project, http = make_project(any_instance), api(any_instance)
    run_id = finished_run(any_instance, project)
    run = http.get(f"/v1/runs/{run_id}").json()
    [listed] = http.get("/v1/runs", params={"project_id": project.id}).json()["data"]
    local = json.loads(json.dumps(result_view(proven_result(), redactor())))
    assert run == run | local | listed
    assert (run["proof"]["status"], run["skip"]["code"]) == ("reproduced", "forge_required")
    assert run["source_commit"] == {"sha": "4f1c2b3" + "0" * 33, "origin": "push"}
    assert run.keys() == RunDetail.model_fields.keys() - {"choices"}


@pytest.mark.parametrize(
    ("status", "autonomy", "step", "steps"),
    [("queued", "diagnose_only", 1, 2), ("fixing", "open_pr", 3, 4), ("reviewing", "merge", 4, 6)],
)
def test_a_run_at_work_has_progress_and_no_result(instance, project, status, autonomy, step, steps):
    columns = {"status": status, "autonomy": autonomy, "pull_request_skipped": None}
    run = run_detail(instance, finished_run(instance, project, activity="Proving", **columns))
    assert run["progress"] == {"stage": status, "step": step, "steps": steps}
    assert (run["activity"], run["diff"], run["diagnosis"]) == ("Proving", None, None)


def test_a_queued_run_says_what_it_waits_for(instance, project):
    failure = run_detail(instance, make_run(instance, project, failure_code="spend_limit"))[
        "failure"
    ]
    assert failure["code"] == "spend_limit"
    assert "darner budget" in failure["remedy"]


def test_usage_is_all_that_was_spent_with_the_unanswered_apart(instance, project):
    run_id = make_run(instance, project, status="fixing")
    call = {"run_id": run_id, "project_id": project.id, "public": False, "time": 0}
    call |= {"input_tokens": 100, "cached_input_tokens": 0, "output_tokens": 10}
    with instance.database.write() as connection:
        for answered, cost in ((True, 0.25), (True, 0.5), (False, 1.0)):
            row = call | {"id": new_id(), "answered": answered, "cost_usd": cost}
            connection.execute(insert(spending).values(row))
    run = run_detail(instance, run_id)
    assert (run["usage"]["cost_usd"], run["unconfirmed_usage"]["cost_usd"]) == (0.75, 1.0)


def test_why_no_code_was_read_is_told_only_when_that_ended_the_run(instance, project):
    unknown = {"source_reason": "uncommitted_changes", "deployment_id": new_id()}
    fixed = finished_run(instance, project, **unknown)
    ended = finished_run(instance, project, pull_request_skipped="source_unavailable", **unknown)
    assert run_detail(instance, fixed)["source_unavailable"] is None
    why = run_detail(instance, ended)["source_unavailable"]
    assert (why["reason"], why["deployment_id"]) == tuple(unknown.values())


def test_a_secret_set_later_is_hidden_wherever_the_run_is_read(instance, project):
    told = replace(DIAGNOSIS, title=f"Stop sending {SECRET}", root_cause=f"It is {SECRET}.")
    result = proven_result(diagnosis=told, fix=Fix(Patch.over(TREE, {"a.py": f"# {SECRET}\n"})))
    issue_id = make_issue(instance, project, title=f"Denied: {SECRET}", last_release=SECRET)
    texts = dict.fromkeys(("activity", "failure_detail", "skip_remedy"), SECRET)
    run_id, http = finished_run(instance, project, result, issue_id, **texts), api(instance)
    own = f"?project_id={project.id}"
    paths = (f"/v1/runs/{run_id}", f"/v1/runs{own}", f"/v1/issues/{issue_id}", f"/v1/issues{own}")
    assert all(SECRET in http.get(path).text for path in paths)
    set_secrets(instance, project.id, {"KEY": SECRET})
    assert not any(SECRET in http.get(path).text for path in paths)
    run = http.get(paths[0]).json()
    assert (run["title"], run["fix_summary"], run["issue"]["title"]) == (HIDDEN,) * 3
    assert (run["diagnosis"]["summary"], run["diff_withheld"]) == (told.summary, ["a.py"])


def test_a_run_held_after_its_fix_was_saved_shows_none_of_it(instance, project):
    run = run_detail(
        instance, finished_run(instance, project, pull_request_skipped="possible_credential")
    )
    assert run["fix_summary"] == "Hidden: the fix may add a credential."
    assert run["diff_withheld"] == run["changed_files"] == ["tests/test_cart.py", "till/cart.py"]


def test_reading_a_run_does_not_change_what_intake_hides(instance, project):
    fix = Fix(Patch.over(TREE, {"db.py": 'password = "hunter2hunter2"\n'}))
    run = run_detail(instance, finished_run(instance, project, proven_result(fix=fix)))
    assert "hunter2" not in run["diff"]
    assert redactor_for(instance, project.id).text("hunter2hunter2") == "hunter2hunter2"


def test_half_a_surrogate_pair_in_a_result_is_served(instance, project):
    result = proven_result(diagnosis=replace(DIAGNOSIS, summary="a \ud83d\0"))
    run = api(instance).get(f"/v1/runs/{finished_run(instance, project, result)}").json()
    assert run["diagnosis"]["summary"] == "a \ud83d\0"


def test_a_run_of_another_project_answers_like_one_that_does_not_exist(instance, project):
    path, other = f"/v1/runs/{make_run(instance, project)}", make_project(instance, "other")
    reader = api(instance, project_token(instance, project, read_only=True))
    missing = reader.get(f"/v1/runs/{new_id()}")
    assert (reader.get(path).status_code, missing.status_code) == (200, 404)
    assert api(instance, project_token(instance, other)).get(path).json() == missing.json()
    assert reader.get(path, params={"project_id": other.id}).json() == missing.json()
