import pytest
from sqlalchemy import update

from darner.projects.forge.accounts import add_account
from darner.projects.forge.logins import CHECKS_AN_HOUR
from darner.projects.repositories import connect_repository, disconnect_repository
from darner.runs.claim import MAX_ATTEMPTS
from darner.store.tables.forges import forge_logins
from darner.store.tables.runs import runs
from tests.kit.delivering import code_of, on_github
from tests.kit.forges import OWNER
from tests.kit.handovers import WORKFLOW, privileged_on
from tests.kit.instances import api, personal_token
from tests.kit.linked import change_project

pytestmark = on_github


@pytest.fixture
def shop(new_shop):
    shop = new_shop(privileged_on("pull_request_target"))
    shop.held = shop.worked(shop.fixed())
    return shop


def open_held(shop, run=None, **changes):
    run = run or shop.held
    named = {"project_id": shop.project.id, "run_id": run["id"], "diff_sha256": run["diff_sha256"]}
    body = named | {"jobs_sha256": run["held_workflows"]["jobs_sha256"]} | changes
    return shop.http.post("/v1/held-fix-opens", json=body)


def write(shop, table, **columns):
    with shop.instance.database.write() as connection:
        connection.execute(update(table).values(columns))


def test_the_owner_opens_a_held_fix_and_darner_starts_no_ci_on_it(shop):
    [listed] = shop.listed("approvals")
    assert (listed["kind"], listed["held_workflows"]) == ("held_fix", shop.held["held_workflows"])
    answer = open_held(shop)
    assert (answer.status_code, answer.json()["status"]) == (202, "queued")
    run = shop.worked(shop.held["id"])
    assert (run["status"], run["held_workflows"]) == ("pr_open", None)
    assert [job["job"] for job in run["ungated_workflows"]] == ["preview"]
    assert "The owner read this fix" in shop.scene.pulls()[0].body
    shop.hear()
    assert shop.run(run["id"])["pull_request"]["ci"] == "held"
    assert code_of(open_held(shop)) == (409, "run_not_held")
    [entry] = shop.listed("audit", action="run.open_held", target_id=run["id"])
    assert entry["after"]["jobs_sha256"] == listed["held_workflows"]["jobs_sha256"]


def test_a_new_commit_must_be_read_whether_it_comes_before_or_after_the_request(shop):
    shop.scene.push("main", {"NEWS.md": "One."})
    assert code_of(open_held(shop)) == (409, "run_changed")
    assert open_held(shop, shop.run(shop.held["id"])).status_code == 202
    shop.scene.push("main", {"NEWS.md": "Two."})
    run = shop.worked(shop.held["id"])
    assert (run["pull_request_skipped"], shop.scene.faults.writes) == ("ungated_workflows", 0)
    shop.scene.push("main", {WORKFLOW: None})
    assert code_of(open_held(shop, run)) == (409, "run_changed")
    run = shop.run(run["id"])
    assert run["held_workflows"]["jobs"] == []
    assert open_held(shop, run).status_code == 202
    assert shop.worked(run["id"])["ungated_workflows"] == []


def test_trusting_the_job_lets_the_fix_open_as_any_other(shop):
    change = {"trusted_jobs": [shop.held["held_workflows"]["jobs"][0]["sha256"]]}
    assert shop.http.patch(
        "/v1/settings", json={"project_id": shop.project.id, **change}
    ).is_success
    shop.post(shop.held, "publish")
    assert shop.worked(shop.held["id"])["ungated_workflows"] == []


def as_maintainer(shop):
    shop.http = api(shop.instance, personal_token(shop.instance, shop.project, "maintainer"))


REFUSALS = {
    "rejected": (lambda s: s.post(s.held, "reject"), 409, "run_not_held"),
    "no attempts": (lambda s: write(s, runs, attempts=MAX_ATTEMPTS), 409, "run_attempts_exhausted"),
    "off": (lambda s: s.set(enabled=False), 409, "darner_disabled"),
    "on for another": (
        lambda s: change_project(s.instance, s.project, enabled_for="other"),
        409,
        "repository_required",
    ),
    "unlinked": (
        lambda s: disconnect_repository(s.instance, s.project.id),
        409,
        "repository_required",
    ),
    "revoked": (lambda s: s.scene.revoke(), 409, "repository_unreadable"),
    "busy": (lambda s: s.queued(s.held["issue_id"]), 409, "darner_run_in_progress"),
    "maintainer": (as_maintainer, 403, "person_required"),
    "cannot push": (lambda s: s.scene.add_collaborator(OWNER, "read"), 403, "person_required"),
    "many checks": (
        lambda s: write(s, forge_logins, checks=CHECKS_AN_HOUR, checks_since=s.instance.now()),
        429,
        None,
    ),
    "rate limit": (lambda s: s.scene.hub.limits.exhaust(), 503, None),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_one_spoiled_fact_refuses_the_request(shop, name):
    spoil, status, code = REFUSALS[name]
    spoil(shop)
    answer = open_held(shop)
    assert code_of(answer) == (status, code)
    assert ("Retry-After" in answer.headers) == (code is None)
    assert shop.run(shop.held["id"])["status"] == "completed"


def test_other_hashes_or_another_repository_are_refused(shop, new_scene):
    for name in ("diff_sha256", "jobs_sha256"):
        assert code_of(open_held(shop, **{name: "0" * 64})) == (409, "run_changed")
    other = new_scene()
    add_account(shop.instance, other.connection)
    connect_repository(shop.instance, shop.project.id, f"{other.connection.url}/{other.full_name}")
    change_project(shop.instance, shop.project, enabled_for=None)
    assert code_of(open_held(shop)) == (409, "repository_changed")
