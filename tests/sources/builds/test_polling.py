"""From a failed build to a pull request, with a real compiler and a real Gitea."""

import pytest
from sqlalchemy import update

from darner.issues.deploys.builds import RUNS_PER_DAY
from darner.projects.repositories import connect_repository
from darner.runs.considering import consider_issues
from darner.sources.builds.polling import POLL_SECONDS, poll_builds
from darner.store.tables.pull_requests import pull_requests
from tests.kit import tally, till
from tests.kit.delivering import Shop, on_github
from tests.kit.gitea import DARNER
from tests.kit.gitea_runner import WORKFLOW, fail_job
from tests.kit.linked import url_of
from tests.kit.working import role_of, work

on_gitea = pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)


class Builds(Shop):
    def head(self):
        return self.scene.branches()["main"]

    def ci(self, state, name="build"):
        self.scene.set_status(self.head(), name, state)
        self.look()

    def look(self):
        self.instance.now.advance(POLL_SECONDS)
        poll_builds(self.instance)
        consider_issues(self.instance)

    def deploy(self, **fields):
        self.instance.now.advance(60)
        report = {"project_id": self.project.id, "commit": self.head(), **fields}
        assert self.http.post("/v1/deployments", json=report).status_code == 200
        consider_issues(self.instance)

    def fail_deploy(self):
        self.deploy(status="failed", log=tally.failed_log())

    def counts(self):
        return [one["status"] for one in self.listed("issues")], len(self.listed())


@pytest.fixture
def shop(instance, new_scene, model):
    return Builds(instance, new_scene(tally.GOOD))


def answering(model, *steps):
    """Gives all that the fixer is told."""
    heard = []

    def answer(request):
        if role_of(request) == "reviewer":
            return {"tool_calls": [till.report()]}
        heard.append(str(request["messages"][-1]["content"]))
        return {"tool_calls": [steps[len(heard) - 1]]}

    model.answer = answer
    return heard


def assert_proven_pull_request(shop):
    [run], [pull] = shop.listed(), shop.scene.pulls()
    proof = shop.run(run["id"])["proof"]
    assert (run["status"], proof["status"], proof["proven"]) == ("pr_open", "fails_before", True)
    assert shop.scene.files(pull.head) == tally.BROKEN | tally.FIXED
    assert tally.ERROR in pull.body
    assert "The build fails before the fix, and passes after it." in pull.body


@on_gitea
def test_a_failed_deploy_becomes_one_proven_pull_request(shop, model):
    heard = answering(model, tally.submit(tally.HIDING_EDIT), tally.submit(tally.UNDOING_EDIT))
    shop.deploy()
    shop.scene.push("main", tally.RENAME, "Rename price to cents")
    shop.fail_deploy()
    shop.fail_deploy()
    shop.ci("failure")
    work(shop.instance)
    assert all(part in heard[0] for part in (tally.ERROR, "Rename price", "-  price: number;"))
    assert "src/total.ts:4 adds `any`" in heard[1]
    shop.scene.push("main", {"README.md": "Still broken.\n"})
    shop.fail_deploy()
    assert shop.counts() == (["open"], 1)
    assert_proven_pull_request(shop)
    shop.scene.push("main", tally.FIXED)
    shop.deploy()
    assert shop.counts() == (["resolved"], 1)


@on_gitea
def test_failed_ci_with_no_log_becomes_one_proven_pull_request(shop, model):
    heard = answering(model, tally.submit(tally.FIX_EDIT))
    shop.ci("success")
    shop.scene.push("main", tally.RENAME, "Rename price to cents")
    shop.ci("failure")
    shop.ci("failure", "build on Windows")
    work(shop.instance)
    assert all(part in heard[0] for part in ("TS2339", "Rename price"))
    shop.scene.push("main", {"README.md": "Still broken.\n"})
    shop.ci("failure")
    assert shop.counts() == (["open"], 1)
    assert_proven_pull_request(shop)
    shop.scene.push("main", tally.FIXED)
    shop.ci("success")
    shop.ci("success", "build on Windows")
    assert shop.counts() == (["resolved"], 1)


@on_github
def test_a_deploy_that_fails_after_its_ci_joins_that_issue(any_instance, new_scene, model):
    shop = Builds(any_instance, new_scene(tally.GOOD))
    shop.ci("failure")
    shop.fail_deploy()
    shop.scene.push("main", {"README.md": "Still broken.\n"})
    shop.fail_deploy()
    assert shop.counts() == (["open"], 1)
    assert [one["source"] for one in shop.listed("builds")] == ["deploy", "deploy", "ci"]
    shop.deploy()
    assert shop.counts() == (["resolved"], 1)


def test_a_production_branch_may_have_a_slash_in_its_name(shop):
    commit = shop.scene.push("release/1", tally.RENAME)
    connect_repository(shop.instance, shop.project.id, url_of(shop.scene), branch="release/1")
    shop.scene.set_status(commit, "build", "failure")
    shop.look()
    assert [one["commit"] for one in shop.listed("builds")] == [commit]


@on_github
def test_a_rollback_does_not_resolve_a_failed_deploy(shop):
    good = shop.head()
    shop.scene.push("main", tally.RENAME)
    shop.fail_deploy()
    shop.deploy(commit=good)
    assert shop.counts() == (["open"], 1)


@on_github
def test_work_that_is_cancelled_or_is_no_build_makes_no_issue_and_costs_no_requests(shop):
    shop.scene.add_check_run(shop.head(), "build", "cancelled")
    shop.ci("failure", "deploy")
    spent = shop.scene.hub.limits.spent
    shop.look()
    assert (shop.counts(), shop.scene.hub.limits.spent) == (([], 0), spent)


@on_github
def test_a_failure_that_began_at_darners_own_commit_waits_for_a_person(new_shop, model):
    shop = new_shop()
    shop.opened()
    merged = shop.scene.merge(1)
    with shop.instance.database.write() as connection:
        connection.execute(update(pull_requests).values(merge_commit=merged))
    shop.scene.set_status(merged, "build", "failure")
    Builds.look(shop)
    assert (len(shop.listed("builds")), len(shop.listed())) == (1, 1)


@on_github
def test_the_first_error_is_read_from_the_jobs_log(shop):
    lines = ["##[group]Run npm run build", f"##[error]src/total.ts(4,49): error {tally.ERROR}"]
    log = "".join(f"2020-01-01T00:00:00.0000000Z {line}\n" for line in lines)
    shop.scene.add_check_run(shop.head(), "lint", "failure")
    shop.scene.add_check_run(shop.head(), "build", "failure", log=f"\ufeff{log}")
    shop.look()
    assert [issue["title"] for issue in shop.listed("issues")] == [tally.ERROR]


@on_gitea
@pytest.mark.parametrize("may_list", [True, False])
def test_giteas_job_log_is_read_where_darner_may_list_the_runs(shop, may_list):
    shop.scene.push("main", WORKFLOW)
    fail_job(shop.scene, tally.failed_log())
    account = {"login_name": DARNER, "source_id": 0}
    shop.scene.site.call("PATCH", f"/admin/users/{DARNER}", admin=may_list, **account)
    try:
        shop.look()
    finally:
        shop.scene.site.call("PATCH", f"/admin/users/{DARNER}", admin=False, **account)
    title = tally.ERROR if may_list else "CI failed on main: CI / build (push)"
    assert [issue["title"] for issue in shop.listed("issues")] == [title]


@on_github
def test_a_flapping_check_starts_few_runs_in_a_day(shop):
    for number in range(RUNS_PER_DAY + 1):
        shop.scene.push("main", {"README.md": f"{number}\n"})
        shop.ci("failure")
        shop.ci("success")
    assert shop.counts() == (["resolved"] * (RUNS_PER_DAY + 1), RUNS_PER_DAY)
