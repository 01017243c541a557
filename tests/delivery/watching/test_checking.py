import pytest
from sqlalchemy import delete

from darner.delivery.watching import looking
from darner.delivery.watching.checking import watch_fixes
from darner.records.lineage import SETTLING
from darner.records.problem import Problem
from darner.records.times import DAY, HOUR, MINUTE, iso
from darner.store.tables.issues import issues
from tests.kit import till
from tests.kit.delivering import on_github
from tests.kit.deploys import runs_of
from tests.kit.forges import OWNER
from tests.kit.github import actions
from tests.kit.linked import poll
from tests.kit.working import till_issue

pytestmark = on_github


def wait_of(shop, run):
    shop.wait()
    wait = shop.run(run["id"])["deploy_wait"]
    return wait and wait["code"]


def set_status(shop, issue_id, status):
    assert shop.http.patch(f"/v1/issues/{issue_id}", json={"status": status}).is_success


@pytest.mark.parametrize("method", ["squash", "rebase"])
def test_a_fix_is_found_weeks_after_any_kind_of_merge(shipper, method):
    run, scene = shipper.opened(), shipper.scene
    scene.push("main", {"README.md": "Changed meanwhile.\n"})
    scene._do(actions.merge, OWNER, scene.repo.issues[1], method)
    assert shipper.heard(run)["deploy_wait"]["code"] == "awaiting_deploy"
    shipper.wait(40 * DAY)
    scene.push("main", {"till/cart.py": till.FIXED_CART.replace('", 1)', '", 1) or 1')})
    shipper.deploy()
    assert wait_of(shipper, run) == "settling"


@pytest.mark.parametrize("any_instance", ["postgresql"], indirect=True)
def test_a_quiet_fix_is_effective_after_14_days_and_then_costs_no_check(new_shipper, any_instance):
    shop = new_shipper(on=any_instance)
    fix = shop.live()
    assert watch_fixes(any_instance) == 0
    shop.wait(14 * DAY - 2 * MINUTE)
    assert shop.run(fix["id"])["fix_outcome"]["state"] == "watching"
    shop.wait(2 * MINUTE)
    assert shop.run(fix["id"])["fix_outcome"]["state"] == "effective"
    shop.crash()
    assert watch_fixes(any_instance) == 0
    shop.wait()
    later = shop.answer(fix["issue_id"])
    assert (later["status"], later["lineage"]) == ("pr_open", None)
    assert shop.run(fix["id"])["fix_outcome"]["state"] == "effective"

    with any_instance.database.write() as connection:
        connection.execute(delete(issues))
    assert set(shop.outcomes()["totals"].values()) == {1}


def test_only_a_deployment_whose_files_were_matched_counts(new_shipper):
    shop = new_shipper(deployed=False)
    run = shop.merged()
    assert (run["deploy_wait"]["code"], run["merge"]["reason"]) == ("manual_deploy",) * 2
    shop.crash("OtherError", release=run["pull_request"]["merge_commit"])
    assert wait_of(shop, run) == "manual_deploy"
    shop.deploy(files=False)
    assert wait_of(shop, run) == "unverified_deploy"
    shop.deploy(environment="staging")
    shop.deploy(status="rolling_out")
    shop.deploy(status="failed")
    assert wait_of(shop, run) == "unverified_deploy"
    shop.deploy(by=shop.http)
    assert wait_of(shop, run) == "settling"


def test_a_reverted_fix_is_not_live_and_stands_in_no_other_s_way(shipper):
    run = shipper.merged()
    shipper.scene.push("main", {"till/cart.py": till.CART})
    shipper.deploy()
    assert wait_of(shipper, run) == "reverted"
    assert shipper.run(run["id"])["pull_request"]["deployed_at"] is None
    assert shipper.opened(issue_id=run["issue_id"])["pull_request"]["number"] == 2


def test_a_merged_fix_that_is_not_live_keeps_a_second_from_opening(shipper):
    run = shipper.merged()
    second = shipper.worked(shipper.fixed({"till/more.py": "A = 1\n"}, run["issue_id"]))
    assert second["pull_request_skipped"] == "pull_request_open"
    assert "is merged" in second["skip"]["detail"]


def test_a_team_whose_deploys_never_verify_gets_a_new_fix_when_the_error_returns(new_shipper):
    shop = new_shipper(deployed=False)
    run = shop.merged()
    set_status(shop, run["issue_id"], "resolved")
    shop.wait(DAY)
    shop.crash()
    shop.wait()
    assert shop.answer(run["issue_id"])["status"] == "pr_open"
    assert shop.outcomes()["totals"]["issue_resolutions"] == 0


def test_each_deployment_gets_eight_attempts(shipper, monkeypatch):
    run, tries = shipper.merged(), []

    def unreachable(*_):
        tries.append(1)
        raise Problem("The server is down.", "Wait.")

    with monkeypatch.context() as outage:
        outage.setattr(looking, "repository_with", unreachable)
        shipper.deploy()
        assert wait_of(shipper, run) == "repository_unreadable"
        for _ in range(12):
            shipper.wait(2 * HOUR)
    shipper.deploy()
    assert (len(tries), wait_of(shipper, run)) == (8, "attempts_exhausted")
    shipper.deploy(shipper.scene.push("main", {"README.md": "New.\n"}))
    assert wait_of(shipper, run) is None


def test_an_error_from_the_old_code_does_not_keep_the_issue_open(shipper):
    run = shipper.merged()
    shipper.deploy()
    went_live = shipper.instance.now()
    shipper.wait(SETTLING - 2)
    shipper.crash()
    shipper.wait(HOUR)
    assert shipper.issue(run["issue_id"])["resolved_at"] == iso(went_live + SETTLING)
    set_status(shipper, run["issue_id"], "open")
    shipper.wait(15 * DAY)
    assert shipper.issue(run["issue_id"])["status"] == "open"
    assert len(runs_of(shipper.instance)) == 1


def test_an_error_that_never_went_away_runs_again_an_hour_after_the_last_run(shipper):
    run = shipper.merged()
    shipper.deploy()
    shipper.instance.now.advance(SETTLING)
    shipper.crash()
    shipper.wait()
    assert shipper.run(run["id"])["fix_outcome"]["state"] == "ineffective"
    assert shipper.issue(run["issue_id"])["status"] == "open"
    shipper.wait(50 * MINUTE)
    assert len(runs_of(shipper.instance)) == 1
    shipper.wait(10 * MINUTE)
    again = shipper.answer(run["issue_id"])
    assert (again["trigger"], again["lineage"]["relation"]) == ("follow_up", "recurrence")
    shipper.crash()
    shipper.wait(DAY)
    assert len(runs_of(shipper.instance)) == 2
    assert shipper.outcomes()["totals"]["issue_resolutions"] == 0


def test_an_error_that_returns_with_a_rollback_does_not_blame_the_fix(shipper):
    old = shipper.scene.branches()["main"]
    fix = shipper.live()
    shipper.deploy(old)
    shipper.crash()
    shipper.wait()
    assert shipper.run(fix["id"])["fix_outcome"]["state"] == "inconclusive"


def test_a_fix_that_is_deployed_again_after_a_rollback_resolves_its_issue_again(shipper):
    old = shipper.scene.branches()["main"]
    fix = shipper.live()
    shipper.deploy(old)
    shipper.crash()
    assert wait_of(shipper, fix) == "awaiting_deploy"
    shipper.wait(HOUR)
    assert shipper.answer(fix["issue_id"])["pull_request_skipped"] == "pull_request_open"
    shipper.wait(20 * DAY)
    shipper.deploy()
    went_live = shipper.instance.now()
    assert wait_of(shipper, fix) == "settling"
    shipper.wait(SETTLING)
    assert shipper.issue(fix["issue_id"])["resolved_at"] == iso(went_live + SETTLING)
    assert shipper.run(fix["id"])["pull_request"]["deployed_at"] == iso(went_live)
    assert shipper.outcomes()["totals"]["improvements_observed_live"] == 1


@pytest.mark.parametrize(
    ("files", "wait"), [(True, "awaiting_deploy"), (False, "unverified_deploy")]
)
def test_a_fix_that_is_rolled_back_before_it_settles_resolves_nothing(shipper, files, wait):
    old = shipper.scene.branches()["main"]
    fix = shipper.merged()
    shipper.deploy()
    assert wait_of(shipper, fix) == "settling"
    shipper.deploy(old, files=files)
    shipper.wait(15 * DAY)
    assert (wait_of(shipper, fix), shipper.issue(fix["issue_id"])["status"]) == (wait, "open")
    assert shipper.run(fix["id"])["fix_outcome"]["state"] == "watching"
    shipper.deploy()
    shipper.wait(SETTLING)
    assert (wait_of(shipper, fix), shipper.issue(fix["issue_id"])["status"]) == (None, "resolved")


def test_a_return_that_anyone_could_have_sent_does_not_blame_the_fix(shipper):
    fix = shipper.ship(shipper.opened(issue_id=shipper.crash(public=True)))
    shipper.wait(HOUR)
    shipper.crash(public=True)
    shipper.wait()
    again = shipper.answer(fix["issue_id"])
    assert (again["lineage"], again["lineage_evidence"]["untraced"]) == (None, "public_source")
    assert shipper.run(fix["id"])["fix_outcome"]["state"] == "inconclusive"


def test_an_issue_that_a_request_made_resolves_at_the_merge(shipper):
    issue_id = till_issue(shipper.instance, shipper.project)
    run = shipper.opened(issue_id=issue_id)
    with shipper.instance.database.write() as connection:
        connection.execute(
            issues.update().values(source="report", channel="forge", status="ignored")
        )
    shipper.merge(run)
    assert shipper.issue(issue_id)["status"] == "resolved"
    shipper.deploy()
    shipper.wait(HOUR)
    assert set(shipper.outcomes()["totals"].values()) == {1}


def test_the_forge_s_deployments_are_recorded_once_and_only_when_they_succeed(new_shipper):
    shop = new_shipper(deployed=False)
    head = shop.scene.branches()["main"]
    shop.scene.deploy(head, "preview")
    shop.scene.deploy(head, states=("failure",))
    slow = shop.scene.deploy(head, states=("in_progress",))
    poll(shop.instance)
    assert shop.listed("deployments") == []
    shop.scene.report_deployment(slow, "success")
    poll(shop.instance)
    poll(shop.instance)
    [found] = shop.listed("deployments")
    assert (found["commit"]["origin"], found["commit"]["verification"]) == ("push", "files")


@pytest.mark.parametrize("allowed", [True, False])
def test_an_idle_hour_with_a_merged_fix_costs_under_sixty_requests(shipper, allowed):
    scene = shipper.scene
    scene.hub.quirks.etags_vary_by_token = True
    scene.deploy(scene.branches()["main"])
    scene.deploy(scene.branches()["main"], states=("queued",))
    shipper.merged()
    if not allowed:
        del scene.installation.permissions["deployments"]
    shipper.wait(HOUR)
    before = scene.hub.limits.spent
    for _ in range(120):
        poll(shipper.instance)
        shipper.follow()
        watch_fixes(shipper.instance)
    assert scene.hub.limits.spent - before < 60
