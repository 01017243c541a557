from dataclasses import replace

import pytest
from sqlalchemy import insert, update

from darner.issues.state import set_status
from darner.issues.told import Told
from darner.records.statuses import Channel, IssueStatus
from darner.records.times import DAY, HOUR
from darner.runs.considering import consider_issues
from darner.runs.queue import claim_runs
from darner.runs.views.issue_detail import issue_detail
from darner.store.columns import new_id
from darner.store.tables.runs import runs, spending
from tests.kit.instances import api, make_issue, make_run
from tests.kit.linked import change_project
from tests.kit.telling import FINDING, QUALITY_ON, found, tell
from tests.kit.working import row_of, till_project

REPORT = Told(channel=Channel.SLACK, key="1", title="Totals crash", own_words="Totals crash")


def quality_project(instance, folder):
    project = till_project(instance, folder / "till")
    change_project(instance, project, settings={"enabled": True, **QUALITY_ON})
    return project


@pytest.fixture
def project(instance, tmp_path):
    return quality_project(instance, tmp_path)


def end_runs(instance):
    with instance.database.write() as connection:
        connection.execute(update(runs).values(status="completed"))


@pytest.mark.parametrize("told", [found(), found(Channel.AIKIDO), found(Channel.SARIF), REPORT])
def test_a_repeated_delivery_starts_one_run(instance, project, told):
    recorded, run_id = tell(instance, project, told)
    assert tell(instance, project, told)[1].run_id == run_id
    end_runs(instance)
    assert tell(instance, project, told)[1].code == "already_run"
    consider_issues(instance)
    issue = issue_detail(instance, recorded.issue_id)
    assert [run["id"] for run in issue["runs"]] == [run_id]
    assert issue["why_no_run"]["code"] == "already_run"


def test_a_code_quality_run_has_its_mode_and_category_from_the_start(instance, project):
    told = found(finding=replace(FINDING, category="improvement"))
    [run] = issue_detail(instance, tell(instance, project, told)[0].issue_id)["runs"]
    assert (run["mode"], run["category"]) == ("code_quality", "improvement")
    assert (run["issue"]["severity"], run["delivery"]) == ("major", "pull_request")


def test_a_finding_that_comes_back_runs_again_after_an_hour_and_an_ignored_one_never(
    instance, project
):
    ids = [tell(instance, project, found(key=key, sighting="1"))[0].issue_id for key in "ab"]
    end_runs(instance)
    instance.now.advance(60)
    with instance.database.write() as connection:
        set_status(connection, ids[0], IssueStatus.RESOLVED, instance.now())
        set_status(connection, ids[1], IssueStatus.IGNORED, instance.now())
    codes = [tell(instance, project, found(key=key, sighting="2"))[1].code for key in "ab"]
    assert codes == ["ran_recently", "issue_not_open"]
    instance.now.advance(HOUR)
    consider_issues(instance)
    assert [issue_detail(instance, one)["run_count"] for one in ids] == [2, 1]


def test_findings_past_their_limit_start_later_and_leave_room_for_errors(
    any_instance, tmp_path, monkeypatch
):
    monkeypatch.setattr("darner.runs.limits.FINDING_RUNS_PER_PROJECT", 1)
    instance, project = any_instance, till_project(any_instance, tmp_path / "till")
    tell(instance, project, found(Channel.SARIF, "a"))
    recorded, no_run = tell(instance, project, found(Channel.SARIF, "b"))
    assert (no_run.code, no_run.postponed) == ("finding_run_limit_reached", True)
    error = make_issue(instance, project, consider_at=instance.now())
    consider_issues(instance)
    assert [issue_detail(instance, one)["run_count"] for one in (error, recorded.issue_id)] == [
        1,
        0,
    ]
    instance.now.advance(DAY)
    consider_issues(instance)
    assert issue_detail(instance, recorded.issue_id)["run_count"] == 1


@pytest.mark.parametrize("told", [found(Channel.AIKIDO), REPORT])
def test_what_came_while_darner_was_off_waits_for_a_person(instance, project, told):
    change_project(instance, project, settings={"enabled": False})
    recorded, no_run = tell(instance, project, told)
    assert no_run.code == "darner_disabled"
    change_project(instance, project, settings={"enabled": True})
    consider_issues(instance)
    assert issue_detail(instance, recorded.issue_id)["why_no_run"]["code"] == "not_taken_up"
    start = {"project_id": project.id, "issue_id": recorded.issue_id}
    assert api(instance).post("/v1/runs", json=start).status_code == 202


@pytest.mark.parametrize(("private", "starts"), [(True, True), (None, True), (False, False)])
def test_no_run_starts_on_a_security_finding_in_a_public_repository(
    instance, project, private, starts
):
    told = found(finding=replace(FINDING, security_impact=True), private=private)
    why = issue_detail(instance, tell(instance, project, told)[0].issue_id)["why_no_run"]
    assert why["code"] == ("darner_run_in_progress" if starts else "security_finding")


def test_a_failed_build_starts_a_run_the_first_time_only(instance, project):
    build = {"source": "build", "channel": "ci", "exception": False, "event_count": 1}
    issue_id = make_issue(instance, project, consider_at=instance.now(), **build)
    consider_issues(instance)
    with instance.database.write() as connection:
        unread = {"pull_request_skipped": "source_unavailable", "source_reason": "no_commit"}
        assert connection.execute(update(runs).values(status="completed", **unread)).rowcount == 1
    assert issue_detail(instance, issue_id)["why_no_run"]["code"] == "already_run"


def test_turning_code_quality_off_cancels_its_runs_alone(instance, project):
    recorded, run_id = tell(instance, project, found())
    live, http = make_run(instance, project), api(instance)
    change = {"project_id": project.id, "code_quality": {"enabled": False}}
    assert http.patch("/v1/settings", json=change).status_code == 200
    run = row_of(instance, run_id)
    assert (run.status, run.failure_code) == ("cancelled", "code_quality_disabled")
    assert row_of(instance, live).status == "queued"
    refused = http.post("/v1/runs", json={"project_id": project.id, "issue_id": recorded.issue_id})
    assert (refused.status_code, refused.json()["code"]) == (409, "code_quality_disabled")


def test_a_finding_never_goes_ahead_of_a_live_run(instance, project, model):
    _, finding = tell(instance, project, found())
    instance.now.advance(1)
    live = make_run(instance, project, not_before=instance.now() + 10)
    claim_runs(instance)
    assert row_of(instance, finding).status == "queued"
    instance.now.advance(10)
    claim_runs(instance)
    assert [row_of(instance, one).status for one in (live, finding)] == ["diagnosing", "queued"]


def test_a_code_quality_run_waits_for_a_model(instance, project):
    _, run_id = tell(instance, project, found())
    claim_runs(instance)
    assert row_of(instance, run_id).failure_code == "feature_unavailable"


def test_code_quality_waits_at_its_own_spend_limit(any_instance, tmp_path, model):
    instance, project = any_instance, quality_project(any_instance, tmp_path)
    _, paid = tell(instance, project, found(key="a"))
    end_runs(instance)
    _, waiting = tell(instance, project, found(key="b"))
    call = {"id": new_id(), "run_id": paid, "project_id": project.id, "time": instance.now()}
    tokens = dict.fromkeys(("input_tokens", "cached_input_tokens", "output_tokens"), 0)
    with instance.database.write() as connection:
        spent = insert(spending).values(public=False, answered=True, cost_usd=5, **call, **tokens)
        connection.execute(spent)
    _, other = tell(instance, project, found(Channel.SARIF))
    claim_runs(instance)
    assert row_of(instance, waiting).failure_code == "spend_limit"
    assert row_of(instance, other).status == "diagnosing"
    instance.now.advance(DAY)
    claim_runs(instance)
    assert row_of(instance, waiting).failure_code is None


def test_findings_leave_half_of_the_days_budget_to_errors(instance, project, model):
    _, finding = tell(instance, project, found(Channel.AIKIDO))
    call = {"id": new_id(), "run_id": new_id(), "project_id": project.id, "time": instance.now()}
    tokens = {"input_tokens": 1_250_000, "cached_input_tokens": 0, "output_tokens": 0}
    with instance.database.write() as connection:
        connection.execute(insert(spending).values(public=False, answered=True, **call, **tokens))
    claim_runs(instance)
    assert row_of(instance, finding).failure_code == "spend_limit"
    error = make_run(instance, project)
    claim_runs(instance)
    assert row_of(instance, error).status == "diagnosing"
    instance.now.advance(DAY)
    claim_runs(instance)
    assert row_of(instance, finding).failure_code is None
