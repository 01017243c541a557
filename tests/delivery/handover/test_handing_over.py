from dataclasses import replace

import pytest
from sqlalchemy import func, insert, select
from sqlalchemy.exc import IntegrityError

from darner.delivery.handover.strays import find_strays
from darner.issues.retention import enforce_limits
from darner.projects.audit import DARNER
from darner.projects.forge.accounts import add_account, all_accounts, remove_account
from darner.projects.projects import delete_project
from darner.projects.repositories import connect_repository
from darner.records.failures import FailureCode
from darner.records.times import HOUR
from darner.runs.brief import brief_of
from darner.runs.cancelling import cancel_runs
from darner.runs.claim import MAX_ATTEMPTS
from darner.runs.considering import consider_issues
from darner.runs.queue import claim_runs
from darner.store.tables.pull_requests import handovers, pull_requests
from tests.kit import till
from tests.kit.delivering import Shop, code_of, on_github
from tests.kit.forges import Fault
from tests.kit.handovers import privileged_on
from tests.kit.linked import change_project, poll, url_of
from tests.kit.working import FILES, fix_the_till, role_of, set_controls, till_issue, work

pytestmark = on_github


def cancel(shop):
    with shop.instance.database.write() as connection:
        cancel_runs(connection, shop.project.id, FailureCode.CANCELLED, shop.instance.now())


def test_a_fix_opens_and_its_run_says_so(new_shop, any_instance):
    shop = new_shop(on=any_instance)
    run = shop.opened()
    [seen] = shop.scene.pulls()
    pull = run["pull_request"]
    assert (pull["number"], pull["branch"], pull["state"]) == (seen.number, seen.head, "open")
    assert pull["head"] == shop.scene.branches()[seen.head]
    assert (pull["draft"], run["pull_request_skipped"], run["ungated_workflows"]) == (
        False,
        None,
        [],
    )
    assert run["merge"]["status"] == "held"
    assert [hold["code"] for hold in run["merge"]["hold_reasons"]] == ["person_merges"]
    assert run["id"] in seen.body
    assert [one["pull_request"] for one in shop.listed(pull_request_state="open")] == [pull]

    twin = shop.queued(run["issue_id"])
    with pytest.raises(IntegrityError), any_instance.database.write() as connection:
        row = connection.execute(select(pull_requests)).one()._asdict()
        connection.execute(insert(pull_requests).values(row | {"run_id": twin, "number": 2}))
    with any_instance.database.write() as connection:
        delete_project(connection, shop.project.id)
        for table in (pull_requests, handovers):
            assert connection.scalar(select(func.count()).select_from(table)) == 0


def test_reviews_past_the_hours_limit_stay_on_their_runs(new_shop, any_instance, monkeypatch):
    monkeypatch.setattr("darner.delivery.handover.progress.REVIEWS_PER_HOUR", 1)
    shop = new_shop(on=any_instance)
    shop.opened()
    [note] = shop.opened(issue_id=shop.other_issue("OtherError"))["pull_request"]["notes"]
    any_instance.now.advance(HOUR)
    shop.opened(issue_id=shop.other_issue("ThirdError"))
    assert [len(shop.scene.reviews(number)) for number in (1, 2, 3)] == [1, 0, 1]
    assert "review was not posted" in note


def lose_access(shop, _issue_id):
    shop.scene.revoke()


def open_by_hand(shop, issue_id):
    shop.scene.push("mine", {"a.txt": "a"})
    shop.scene.open_pull("mine", "Mend totals", f"For darner issue {issue_id}.")


def open_and_reword(shop, issue_id):
    shop.opened(issue_id=issue_id)
    shop.scene.edit_issue(1, body="In my own words.")


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lose_access, "access_lost"),
        (open_by_hand, "already_addressed"),
        (open_and_reword, "pull_request_open"),
    ],
)
def test_no_model_is_paid_for_a_fix_that_could_not_open(shop, model, spoil, code):
    issue_id = till_issue(shop.instance, shop.project)
    spoil(shop, issue_id)
    run = shop.worked(shop.queued(issue_id))
    assert (run["status"], run["pull_request_skipped"]) == ("completed", code)
    assert run["skip"]["detail"] and run["skip"]["remedy"]
    assert model.requests == []


def test_no_model_is_paid_while_a_permission_is_missing(new_scene, instance, model):
    scene = new_scene(FILES)
    scene.installation.permissions = scene.installation.permissions | {"pull_requests": "read"}
    shop = Shop(instance, scene)
    run = shop.worked(shop.queued())
    assert (run["pull_request_skipped"], model.requests) == ("permission_missing", [])
    assert "pull_requests" in run["skip"]["detail"]


def test_an_issue_that_lost_access_turned_away_is_fixed_once_access_is_back(shop, model):
    def recur():
        shop.instance.now.advance(HOUR)
        poll(shop.instance)
        till_issue(shop.instance, shop.project)
        consider_issues(shop.instance)
        work(shop.instance)
        return [run["pull_request_skipped"] or run["status"] for run in shop.listed()]

    shop.scene.revoke()
    shop.worked(shop.queued())
    assert recur() == ["access_lost"]
    shop.scene.installation.repos.append(shop.scene.repo)
    assert recur() == ["pr_open", "access_lost"]


def test_a_pull_request_that_was_just_closed_stops_no_new_one(shop):
    first = shop.opened()
    shop.scene.close(1)
    assert shop.opened(issue_id=first["issue_id"])["pull_request"]["number"] == 2
    assert shop.run(first["id"])["status"] == "completed"


def test_a_fix_that_workflows_hold_is_still_written_under_the_repositorys_visibility(
    new_shop, model
):
    shop = new_shop(privileged_on("pull_request_target"), private=False)
    run = shop.worked(shop.queued())
    assert run["pull_request_skipped"] == "ungated_workflows"
    assert till.MENDED in run["diff"]
    assert [job["job"] for job in run["held_workflows"]["jobs"]] == ["preview"]
    assert list(shop.scene.branches()) == ["main"]
    with shop.instance.database.read() as connection:
        assert brief_of(connection, run["id"]).rules.public


def test_shadow_writes_nothing_and_its_fix_can_be_published_later(new_shop):
    shop = new_shop(publication="shadow")
    run = shop.worked(shop.fixed())
    assert (run["pull_request_skipped"], shop.scene.faults.writes) == ("shadow", 0)
    shop.set(publication="automatic")
    assert shop.post(run, "publish").status_code == 202
    assert code_of(shop.post(run, "publish")) == (409, "darner_run_in_progress")
    assert shop.worked(run["id"])["status"] == "pr_open"
    assert code_of(shop.post(run, "publish")) == (409, "nothing_to_publish")


def test_a_refused_fix_opens_once_the_cause_is_mended(shop):
    run_id = shop.fixed()
    shop.scene.revoke()
    run = shop.worked(run_id)
    assert (run["pull_request_skipped"], till.MENDED in run["diff"]) == ("access_lost", True)
    shop.scene.installation.repos.append(shop.scene.repo)
    assert shop.post(run, "publish").status_code == 202
    run = shop.worked(run_id)
    assert (run["status"], run["skip"]) == ("pr_open", None)


def test_a_fix_made_without_a_forge_opens_once_there_is_one(shop):
    instance, scene = shop.instance, shop.scene
    with instance.database.write() as connection:
        remove_account(connection, DARNER, all_accounts(connection)[0].id, 0)
    connect_repository(instance, shop.project.id, url_of(scene), token=scene.token_of().token)
    change_project(instance, shop.project, enabled_for=None)
    run = shop.worked(shop.fixed())
    assert run["pull_request_skipped"] == "forge_required"
    add_account(instance, scene.connection)
    connect_repository(instance, shop.project.id, url_of(scene))
    assert shop.post(run, "publish").status_code == 202
    assert shop.worked(run["id"])["status"] == "pr_open"


def test_retention_keeps_an_issue_while_its_pull_request_is_open(shop):
    run, limits = shop.opened(), shop.instance.configuration
    tight = replace(
        shop.instance, configuration=limits.model_copy(update={"issues_per_project": 0})
    )
    enforce_limits(tight)
    assert [one["id"] for one in shop.listed()] == [run["id"]]
    shop.scene.close(1)
    shop.hear()
    enforce_limits(tight)
    with shop.instance.database.read() as connection:
        assert connection.execute(select(pull_requests)).all() == []


def test_the_pause_switch_holds_publication(shop):
    run_id = shop.fixed()
    set_controls(shop.instance, paused=True)
    assert shop.worked(run_id)["failure"]["code"] == "feature_paused"
    assert shop.scene.faults.writes == 0
    set_controls(shop.instance, paused=False)
    assert shop.worked(run_id)["status"] == "pr_open"


def test_a_fix_goes_to_no_other_repository_and_trust_does_not_either(shop, new_scene):
    shop.set(trusted_jobs=["a" * 64], trusted_ci=["CircleCI"])
    run_id, other = shop.fixed(), new_scene(FILES)
    add_account(shop.instance, other.connection)
    connect_repository(shop.instance, shop.project.id, url_of(other))
    assert shop.worked(run_id)["pull_request_skipped"] == "repository_changed"
    assert shop.scene.faults.writes == other.faults.writes == 0
    settings = shop.http.get("/v1/settings", params={"project_id": shop.project.id}).json()
    assert (settings["trusted_jobs"], settings["trusted_ci"]) == ([], [])


def test_the_description_names_the_commit_that_brought_the_bug_on_a_moved_branch(new_shop, model):
    shop = new_shop({"till/cart.py": till.FIXED_CART})
    culprit = shop.scene.push("main", {"till/cart.py": till.CART})

    def answer(request):
        if role_of(request) == "fixer":
            shop.scene.push("main", {"NEWS.md": "Moved."})
        return fix_the_till(request)

    model.answer = answer
    run = shop.worked(shop.queued())
    assert culprit[:7] in shop.scene.pulls()[0].body
    files = shop.scene.files(run["pull_request"]["branch"])
    assert (files["NEWS.md"], files["till/cart.py"]) == ("Moved.", till.FIXED_CART)


def test_a_fix_that_conflicts_with_the_moved_branch_stays_on_its_run(shop):
    run_id = shop.fixed()
    shop.scene.push("main", {"till/cart.py": till.CART.replace(till.BUG, 'item["count"]')})
    assert shop.worked(run_id)["pull_request_skipped"] == "base_moved"
    assert shop.scene.faults.writes == 0


def test_an_automatic_run_waits_at_the_cap_and_a_persons_does_not(new_shop, any_instance, model):
    shop = new_shop(on=any_instance, max_open_pull_requests=1)
    shop.opened()
    waiting = shop.queued(shop.other_issue("OtherError"))
    assert shop.worked(waiting)["failure"]["code"] == "pull_request_limit"
    asked = shop.queued(shop.other_issue("ThirdError"), trigger="person")
    claim_runs(any_instance)
    assert shop.run(asked)["status"] == "diagnosing"
    shop.scene.merge(1)
    shop.hear()
    claim_runs(any_instance)
    assert (shop.run(waiting)["failure"], model.requests) == (None, [])


def test_a_cancel_that_races_with_the_opening_leaves_it_recorded(shop):
    run_id = shop.fixed()
    shop.scene.faults.fail_write(2, Fault.AFTER, then=lambda: cancel(shop))
    run = shop.worked(run_id)
    assert shop.scene.faults.fired
    assert (run["status"], run["failure"], run["pull_request"]["number"]) == ("pr_open", None, 1)


def test_a_pull_request_whose_run_was_cut_off_and_cancelled_is_found(shop):
    run_id = shop.fixed()
    shop.scene.faults.fail_write(3, Fault.RATE_LIMIT)
    assert shop.worked(run_id)["failure"]["code"] == "repository_unavailable"
    cancel(shop)
    shop.instance.now.advance(HOUR)
    shop.scene.hub.advance(HOUR)
    find_strays(shop.instance)
    run = shop.run(run_id)
    assert (run["status"], run["pull_request"]["number"]) == ("pr_open", 1)
    shop.follow(HOUR)
    assert shop.run(run_id)["pull_request"]["ci"] == "held"


def test_a_forge_that_stays_down_ends_the_run_with_its_fix(shop, monkeypatch):
    run_id = shop.fixed()
    monkeypatch.setattr(shop.scene.faults, "count_write", lambda: Fault.BEFORE)
    monkeypatch.setattr(shop.scene.faults, "fire", lambda: None)
    for _ in range(MAX_ATTEMPTS):
        shop.instance.now.advance(HOUR)
        run = shop.worked(run_id)
    assert (run["pull_request_skipped"], till.MENDED in run["diff"]) == ("publish_failed", True)
