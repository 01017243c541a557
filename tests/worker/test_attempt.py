import json
import shutil
import threading
from collections import Counter

from sqlalchemy import insert, select, update

from darner.projects.repositories import connect_repository, disconnect_repository
from darner.projects.secrets import set_secrets
from darner.records.problem import Problem
from darner.records.times import DAY, HOUR
from darner.runs import sandboxes, site
from darner.runs.claim import MAX_ATTEMPTS, Lost
from darner.runs.queue import claim_runs
from darner.runs.spending import spent_today, usage_of
from darner.runs.views.detail import run_detail
from darner.store.tables.runs import run_steps, run_tasks, runs
from tests.kit import till
from tests.kit.instances import make_issue, make_project, make_run
from tests.kit.model_server import HttpError
from tests.kit.repos import commit, make_repo
from tests.kit.working import (
    FILES,
    fix_the_till,
    role_of,
    row_of,
    set_controls,
    till_issue,
    till_project,
    till_run,
    work,
)

WHOLE_RUN = {"fixer": 1, "reviewer": 2}


def calls_to(model):
    return Counter(map(role_of, model.requests))


def finished(instance, run_id):
    work(instance)
    return run_detail(instance, run_id)


def meanwhile(model, role, act):
    """The first time that the model is asked in this role."""
    todo = [act]

    def answer(request):
        if role_of(request) == role and todo:
            todo.pop()()
        return fix_the_till(request)

    model.answer = answer


def test_a_queued_run_ends_with_a_proven_fix(any_instance, model, tmp_path):
    run_id = till_run(any_instance, till_project(any_instance, tmp_path / "repo"))
    run = finished(any_instance, run_id)
    assert (run["status"], run["proof"]["status"]) == ("completed", "reproduced")
    assert run["pull_request_skipped"] == "forge_required"
    assert till.MENDED in run["diff"]
    assert run["source_commit"]["origin"] == "repository"
    assert run["resources"][0]["roles"] == ["issue", "cause", "fix"]
    with any_instance.database.read() as connection:
        answered, unconfirmed = usage_of(connection, run_id)
        assert connection.execute(select(run_steps)).all() == []
    assert (answered.calls, unconfirmed.calls) == (3, 0)


def test_the_status_follows_the_stages(instance, model, tmp_path):
    run_id, seen = till_run(instance, till_project(instance, tmp_path / "repo")), []

    def answer(request):
        seen.append(row_of(instance, run_id).status)
        if len(seen) == 1:
            return {"tool_calls": [till.submit(till.FIX_EDIT)]}
        if role_of(request) == "fixer":
            return {"tool_calls": [till.submit(till.TEST_EDIT)]}
        return fix_the_till(request)

    model.answer = answer
    work(instance)
    assert seen == ["diagnosing", "fixing", "reviewing", "reviewing"]


def test_diagnose_only_asks_for_no_fix(instance, model, tmp_path):
    project = till_project(instance, tmp_path / "repo")
    run = finished(instance, till_run(instance, project, autonomy="diagnose_only"))
    assert (run["pull_request_skipped"], run["diff"]) == ("diagnose_only", None)
    assert run["diagnosis"]["evidence"][0]["line"] == 2
    assert calls_to(model) == {"diagnoser": 1}


def test_with_no_repository_the_error_alone_is_diagnosed(instance, model):
    run = finished(instance, till_run(instance, make_project(instance, enabled=True)))
    assert run["source_unavailable"]["reason"] == "no_repository"
    assert (run["source_commit"], run["diagnosis"]["evidence"]) == (None, [])
    [request] = model.requests
    assert "KeyError: 'quantity'" in json.dumps(request["messages"])
    assert len(request["tools"]) == 1


def test_a_repository_that_is_gone_leaves_a_diagnosis(instance, model, tmp_path):
    run_id = till_run(instance, till_project(instance, tmp_path / "repo"))
    shutil.rmtree(tmp_path / "repo")
    run = finished(instance, run_id)
    assert run["source_unavailable"]["reason"] == "repository_unreadable"
    assert run["diagnosis"]["root_cause"] == till.DIAGNOSIS["root_cause"]


def test_an_error_from_no_known_commit_must_be_reproduced(instance, model, tmp_path, monkeypatch):
    def no_sandbox(*_, **__):
        raise Problem("No sandbox works here.", "Install bubblewrap.")

    monkeypatch.setattr(sandboxes, "open_sandbox", no_sandbox)
    run = finished(instance, till_run(instance, till_project(instance, tmp_path / "repo")))
    assert (run["proof"]["status"], run["proof"]["reason"]) == ("unproven", "sandbox_unavailable")
    assert run["source_unavailable"]["reason"] == "no_commit"


def test_an_error_that_could_never_be_reproduced_pays_for_no_fix(instance, model, tmp_path):
    project = till_project(instance, tmp_path / "repo")
    elsewhere = 'Traceback (most recent call last):\n  File "/x/y.py", line 1, in f\nOSError: no\n'
    run = finished(instance, make_run(instance, project, till_issue(instance, project, elsewhere)))
    assert (run["pull_request_skipped"], calls_to(model)) == (
        "source_unavailable",
        {"diagnoser": 1},
    )


def test_an_error_that_the_branch_has_lost_since_its_release_is_already_fixed(
    instance, model, tmp_path
):
    project = make_project(instance, enabled=True)
    repository = make_repo(tmp_path / "repo", FILES)
    released = commit(repository, {})
    commit(repository, {"till/cart.py": till.FIXED_CART})
    connect_repository(instance, project.id, str(tmp_path / "repo"))
    quote = [{"path": "till/cart.py", "quote": till.MENDED}]
    model.answer = lambda _: {"tool_calls": [till.submit(till.TEST_EDIT, evidence=quote)]}
    issue = till_issue(instance, project, release=released)
    run = finished(instance, make_run(instance, project, issue))
    assert run["pull_request_skipped"] == "already_fixed"
    assert run["source_commit"] == {"sha": released, "origin": "client_reported_repository"}


def test_a_request_that_the_model_is_unsure_of_is_too_unclear(instance, model, tmp_path):
    project = till_project(instance, tmp_path / "repo")
    request = make_issue(instance, project, source="report", channel="forge")
    run_id = make_run(instance, project, request)
    with instance.database.write() as connection:
        connection.execute(insert(run_tasks).values(run_id=run_id, text="It is broken."))
    model.answer = lambda _: {"tool_calls": [till.submit(confidence="low")]}
    run = finished(instance, run_id)
    assert (run["status"], run["failure"]["code"]) == ("not_eligible", "too_unclear")


def test_a_broken_darner_toml_costs_nothing(instance, model, tmp_path):
    project = till_project(instance, tmp_path / "repo")
    commit(tmp_path / "repo", {"darner.toml": "test = npm test"})
    run = finished(instance, till_run(instance, project))
    assert (run["failure"]["code"], model.requests) == ("configuration_invalid", [])


def test_a_run_never_reads_a_repository_that_darner_was_not_turned_on_for(
    instance, model, tmp_path
):
    project = till_project(instance, tmp_path / "repo")
    run_id = till_run(instance, project)
    make_repo(tmp_path / "other", FILES)
    connect_repository(instance, project.id, str(tmp_path / "other"))
    run = finished(instance, run_id)
    assert (run["pull_request_skipped"], model.requests) == ("repository_changed", [])


def test_a_repository_that_is_disconnected_midway_is_no_fault(instance, model, tmp_path, caplog):
    project = till_project(instance, tmp_path / "repo")
    meanwhile(model, "fixer", lambda: disconnect_repository(instance, project.id))
    run = finished(instance, till_run(instance, project))
    assert (run["status"], run["pull_request_skipped"]) == ("completed", "repository_changed")
    assert "Traceback" not in caplog.text


def test_a_secret_set_after_the_event_does_not_reach_the_model(instance, model, tmp_path):
    project = till_project(instance, tmp_path / "repo")
    issue = till_issue(instance, project, breadcrumbs=("opened plumtree-harbour",))
    set_secrets(instance, project.id, {"DOOR": "plumtree-harbour"})
    finished(instance, make_run(instance, project, issue))
    assert "opened" in json.dumps(model.requests)
    assert "plumtree-harbour" not in json.dumps(model.requests)


def test_a_pause_stops_a_run_between_calls_and_loses_nothing(instance, model, tmp_path):
    run_id = till_run(instance, till_project(instance, tmp_path / "repo"))
    meanwhile(model, "fixer", lambda: set_controls(instance, paused=True))
    run = finished(instance, run_id)
    assert (run["status"], run["failure"]["code"]) == ("queued", "feature_paused")
    set_controls(instance, paused=False)
    assert finished(instance, run_id)["proof"]["status"] == "reproduced"
    assert (calls_to(model), row_of(instance, run_id).attempts) == (WHOLE_RUN, 1)


def test_a_run_that_meets_the_days_budget_goes_on_the_next_day(instance, model, tmp_path):
    run_id = till_run(instance, till_project(instance, tmp_path / "repo"))
    set_controls(instance, daily_unpriced_tokens=60_000)
    usage = {"prompt_tokens": 50_000, "completion_tokens": 1, "total_tokens": 50_001}
    model.answer = lambda request: {**fix_the_till(request), "usage": usage}
    run = finished(instance, run_id)
    assert (run["status"], run["failure"]["code"]) == ("queued", "spend_limit")
    instance.now.advance(HOUR)
    assert (finished(instance, run_id)["status"], calls_to(model)) == ("queued", {"fixer": 1})
    model.answer = fix_the_till
    instance.now.advance(DAY)
    assert (finished(instance, run_id)["status"], calls_to(model)) == ("completed", WHOLE_RUN)


def test_a_cancelled_run_stops_at_once_and_its_call_counts_at_its_worst(instance, model, tmp_path):
    run_id = till_run(instance, till_project(instance, tmp_path / "repo"))
    stopped = threading.Event()

    def cancel():
        with instance.database.write() as connection:
            connection.execute(update(runs).values(status="cancelled", failure_code="cancelled"))
        assert stopped.wait(30)

    meanwhile(model, "fixer", cancel)
    run = finished(instance, run_id)
    stopped.set()
    assert (run["status"], run["diff"], calls_to(model)) == ("cancelled", None, {"fixer": 1})
    with instance.database.read() as connection:
        assert spent_today(connection, instance.now()).unpriced_tokens > 16_000


def test_a_model_that_is_down_is_tried_again_later_and_then_given_up(instance, model, tmp_path):
    project = till_project(instance, tmp_path / "repo")
    run_id = till_run(instance, project, autonomy="diagnose_only")
    model.answer = lambda _: HttpError(503, headers={"Retry-After": "600"})
    statuses = []
    for _ in range(MAX_ATTEMPTS):
        work(instance)
        statuses.append(finished(instance, run_id)["status"])
        instance.now.advance(HOUR)
    assert statuses == ["queued"] * (MAX_ATTEMPTS - 1) + ["failed"]
    assert row_of(instance, run_id).failure_code == "model_unavailable"
    assert len(model.requests) == MAX_ATTEMPTS
    with instance.database.read() as connection:
        assert spent_today(connection, instance.now()).unpriced_tokens == 0


def test_a_run_that_keeps_being_cut_off_is_given_up(instance, model, tmp_path):
    project = till_project(instance, tmp_path / "repo")
    run = finished(instance, till_run(instance, project, attempts=MAX_ATTEMPTS))
    assert (run["failure"]["code"], model.requests) == ("attempts_exhausted", [])


def test_answers_saved_by_another_version_are_not_replayed(instance, model, tmp_path):
    run_id = till_run(instance, till_project(instance, tmp_path / "repo"))
    meanwhile(model, "fixer", lambda: set_controls(instance, paused=True))
    work(instance)
    set_controls(instance, paused=False)
    with instance.database.write() as connection:
        connection.execute(update(run_steps).values(version="0.0.1"))
    assert finished(instance, run_id)["status"] == "completed"
    assert calls_to(model) == {"fixer": 2, "reviewer": 2}


def test_a_fault_ends_the_run_and_names_no_secret(instance, model, tmp_path, monkeypatch, caplog):
    project = till_project(instance, tmp_path / "repo")
    set_secrets(instance, project.id, {"DOOR": "plumtree-harbour"})
    monkeypatch.setattr(site, "latest_tag", lambda *_: int("plumtree-" + "harbour"))
    run = finished(instance, till_run(instance, project))
    assert (run["status"], run["failure"]["code"]) == ("failed", "internal_error")
    assert "ValueError" in caplog.text
    assert "plumtree-harbour" not in caplog.text


def test_a_worker_without_the_model_gives_the_run_back(instance, model, tmp_path, monkeypatch):
    run_id = till_run(instance, till_project(instance, tmp_path / "repo"))
    claim_runs(instance)
    monkeypatch.delenv("DARNER_MODEL_URL")
    work(instance)
    run = row_of(instance, run_id)
    assert (run.status, run.failure_code, run.attempts) == ("queued", "feature_unavailable", 0)


def test_the_log_says_how_each_attempt_ends(instance, model, tmp_path, monkeypatch, caplog):
    async def opened(*_):
        pass

    async def lost(*_):
        raise Lost

    caplog.set_level("INFO", "darner.worker")
    till_run(instance, till_project(instance, tmp_path / "repo"))
    for end, said in ((opened, "handed over"), (lost, "cancelled")):
        monkeypatch.setattr("darner.worker.attempt._work", end)
        work(instance)
        assert said in caplog.messages[-1]
