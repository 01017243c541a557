import pytest

from darner.projects.repositories import disconnect_repository
from darner.records.times import DAY, HOUR
from darner.runs.eligibility import OCCURRENCES_NEEDED
from darner.store.columns import new_id
from tests.kit.deploys import end_runs, make_shop, runs_of
from tests.kit.instances import (
    api,
    make_issue,
    make_project,
    make_run,
    personal_token,
    project_token,
)


@pytest.fixture
def project(instance):
    return make_project(instance, enabled=True)


def start(client, project, issue_id):
    return client.post("/v1/runs", json={"project_id": project.id, "issue_id": issue_id})


def refusal(answer):
    return answer.status_code, answer.json()["code"]


def turn(client, project, on):
    answer = client.patch("/v1/settings", json={"project_id": project.id, "enabled": on})
    assert answer.status_code == 200, answer.text


def test_a_maintainer_starts_a_run_on_any_issue_once(instance, project):
    client = api(instance, personal_token(instance, project, "maintainer"))
    issue = make_issue(instance, project, exception=False, status="ignored", event_count=1)
    answer = start(client, project, issue)
    run = answer.json()
    assert (answer.status_code, run["status"], run["issue_id"]) == (202, "queued", issue)
    again = start(client, project, issue)
    assert refusal(again) == (409, "darner_run_in_progress")
    assert run["id"] in again.json()["remedy"]


def test_only_a_person_with_a_say_starts_or_cancels_a_run(instance, project):
    issue, run = make_issue(instance, project), make_run(instance, project)
    for token, expected in (
        (personal_token(instance, project, expires=False), (403, "person_required")),
        (project_token(instance, project), (403, "person_required")),
        (project_token(instance, project, read_only=True), (403, None)),
        (personal_token(instance, project, "viewer"), (403, None)),
        (personal_token(instance, make_project(instance, "other")), (404, None)),
    ):
        client = api(instance, token)
        assert refusal(start(client, project, issue)) == expected
        assert refusal(client.post(f"/v1/runs/{run}/cancel")) == expected
    assert [run.status for run in runs_of(instance)] == ["queued"]


def test_a_start_that_cannot_run_says_why(instance, tmp_path):
    project = make_shop(instance, tmp_path / "repo").project
    client, off = api(instance), make_project(instance, "off")
    elsewhere = make_issue(instance, off)
    assert refusal(start(client, off, elsewhere)) == (409, "darner_disabled")
    assert refusal(start(client, project, elsewhere)) == (404, "issue_not_found")
    assert refusal(start(client, project, new_id())) == (404, "issue_not_found")
    issue = make_issue(instance, project)
    disconnect_repository(instance, project.id)
    assert refusal(start(client, project, issue)) == (409, "repository_required")
    assert runs_of(instance) == []


def test_the_sixth_start_in_a_day_is_told_when_to_try_again(instance, project):
    client, issue = api(instance), make_issue(instance, project)
    for _ in range(5):
        assert start(client, project, issue).status_code == 202
        end_runs(instance)
        instance.now.advance(HOUR)
    limited = start(client, project, issue)
    assert refusal(limited) == (429, "issue_run_limit_reached")
    assert limited.headers["Retry-After"] == str(19 * HOUR)
    instance.now.advance(19 * HOUR)
    assert start(client, project, issue).status_code == 202


def test_a_run_is_cancelled_until_it_has_finished(instance, project):
    client, working = api(instance), make_run(instance, project, status="fixing")
    for _ in range(2):
        run = client.post(f"/v1/runs/{working}/cancel").json()
        assert (run["status"], run["failure"]["code"]) == ("cancelled", "cancelled")
    done = make_run(instance, project, status="pr_open")
    assert refusal(client.post(f"/v1/runs/{done}/cancel")) == (409, "run_finished")


def test_turning_on_starts_what_the_backlog_showed_and_turning_off_cancels_it(any_instance):
    project, client, now = make_project(any_instance), api(any_instance), any_instance.now()
    recent = [make_issue(any_instance, project, last_seen_at=now - ago) for ago in range(1, 8)]
    old = make_issue(
        any_instance, project, last_seen_at=now - 8 * DAY, event_count=OCCURRENCES_NEEDED
    )
    make_run(any_instance, project, status="completed")
    too_few = {"event_count": OCCURRENCES_NEEDED - 1}
    for unwanted in (too_few, {"exception": False}, {"environment": "staging"}):
        make_issue(any_instance, project, **unwanted)

    def backlog():
        found = client.get("/v1/backlog", params={"project_id": project.id}).json()
        parts = found["starts_now"], found["when_seen_again"]
        return [([one["id"] for one in part["issues"]], part["at_most"]) for part in parts]

    assert backlog() == [
        (recent[:5], {"cost_usd": 10, "unpriced_tokens": 1_250_000}),
        ([*recent[5:], old], {"cost_usd": 6, "unpriced_tokens": 750_000}),
    ]
    preview = backlog()
    turn(client, project, True)
    turn(client, project, True)
    assert {run.issue_id for run in runs_of(any_instance, status="queued")} == set(recent[:5])
    assert [ids for ids, _ in backlog()] == [[], [*recent[5:], old]]
    turn(client, project, False)
    assert len(runs_of(any_instance, status="cancelled", failure_code="darner_disabled")) == 5
    assert backlog() == preview


def test_a_token_that_never_expires_turns_darner_on_and_starts_nothing(instance):
    project = make_project(instance)
    make_issue(instance, project)
    turn(api(instance, personal_token(instance, project, expires=False)), project, True)
    assert runs_of(instance) == []


def test_an_environment_is_followed_however_its_name_is_written(instance):
    project, client = make_project(instance), api(instance)
    issue = make_issue(instance, project, environment="staging")
    change = {"project_id": project.id, "enabled": True, "environments": [" Staging", "İ" * 64]}
    assert client.patch("/v1/settings", json=change).json()["environments"][0] == "staging"
    assert [run.issue_id for run in runs_of(instance, status="queued")] == [issue]
