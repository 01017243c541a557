from darner.delivery.approval.approvals import expire_approvals
from darner.projects.secrets import set_secrets
from darner.records.times import DAY
from tests.kit import till
from tests.kit.delivering import code_of, on_github
from tests.kit.instances import api, make_project, personal_token, project_token

pytestmark = on_github


def waiting(shop, **options):
    run = shop.worked(shop.fixed(**options))
    assert (run["status"], shop.scene.faults.writes) == ("awaiting_approval", 0)
    return run


def test_a_public_repositorys_fix_waits_and_opens_as_approved(new_shop, any_instance):
    shop = new_shop(private=False, on=any_instance)
    run = waiting(shop)
    [listed] = shop.listed("approvals")
    assert (listed["kind"], listed["diff_sha256"]) == ("draft", run["diff_sha256"])
    assert listed["changed_files"] == sorted(till.GOOD_PATCH)
    assert code_of(shop.post(run, "approve", diff_sha256="0" * 64)) == (409, "run_changed")
    opened = shop.approve(run)
    assert opened["pull_request"]["branch"] == listed["branch"]
    assert shop.scene.files(listed["branch"]).items() >= till.GOOD_PATCH.items()
    approval = opened["approval"]
    assert (approval["status"], approval["diff_sha256"]) == ("approved", run["diff_sha256"])
    assert approval["decided_by"].startswith("owner-")
    assert shop.listed("approvals") == []
    assert code_of(shop.post(run, "reject")) == (409, "run_not_awaiting_approval")
    [entry] = [one for one in shop.listed("audit") if one["action"] == "run.approve"]
    assert (entry["actor_name"], entry["target_id"]) == (approval["decided_by"], run["id"])
    assert entry["after"] == {"diff_sha256": run["diff_sha256"]}


def test_only_a_maintainer_in_person_decides(new_shop, instance):
    shop = new_shop(publication="approval")
    run, project = waiting(shop), shop.project

    def statuses(token):
        http, path = api(instance, token), f"/v1/runs/{run['id']}"
        bodies = {
            "approve": {"diff_sha256": run["diff_sha256"]},
            "reject": {},
            "publish": {},
            "ci": {},
        }
        return {http.post(f"{path}/{verb}", json=body).status_code for verb, body in bodies.items()}

    assert statuses(personal_token(instance, project, "viewer")) == {403}
    assert statuses(personal_token(instance, project, expires=False)) == {403}
    assert statuses(project_token(instance, project)) == {403}
    assert statuses(personal_token(instance, make_project(instance, "other"))) == {404}
    shop.http = api(instance, personal_token(instance, project, "maintainer"))
    assert shop.approve(run)["status"] == "pr_open"


def test_a_rejected_fix_stays_on_its_run_and_must_be_approved_to_open(new_shop):
    shop = new_shop(publication="approval")
    run = shop.post(waiting(shop), "reject").json()
    assert (run["status"], run["pull_request_skipped"]) == ("completed", "declined")
    assert (run["approval"]["status"], till.MENDED in run["diff"]) == ("rejected", True)
    assert run["approval"]["decided_by"]
    shop.post(run, "publish")
    assert shop.worked(run["id"])["approval"]["status"] == "pending"


def test_an_approval_expires(new_shop, any_instance):
    shop = new_shop(on=any_instance, publication="approval", approval_days=2)
    run = waiting(shop)
    any_instance.now.advance(2 * DAY - 1)
    expire_approvals(any_instance)
    assert shop.run(run["id"])["status"] == "awaiting_approval"
    any_instance.now.advance(1)
    assert shop.post(run, "approve", diff_sha256=run["diff_sha256"]).status_code == 409
    expire_approvals(any_instance)
    run = shop.run(run["id"])
    assert (run["pull_request_skipped"], run["approval"]["status"]) == (
        "approval_expired",
        "expired",
    )


def test_a_diff_that_withholds_a_file_cannot_be_approved(new_shop):
    shop = new_shop(publication="approval")
    value = "plum-" + "orchard-4471"
    run = waiting(shop, files={"till/cart.py": f"{till.FIXED_CART}# {value}\n"})
    assert shop.listed("approvals")[0]["diff_is_whole"]
    set_secrets(shop.instance, shop.project.id, {"WORD": value})
    run, [listed] = shop.run(run["id"]), shop.listed("approvals")
    assert (listed["diff_is_whole"], listed["diff_sha256"]) == (False, run["diff_sha256"])
    answer = shop.post(run, "approve", diff_sha256=run["diff_sha256"])
    assert code_of(answer) == (409, "diff_incomplete")


def test_an_approved_change_is_carried_to_a_moved_head_only_unchanged(new_shop):
    shop = new_shop(publication="approval")
    files = till.GOOD_PATCH | {"README.md": "Quantities are optional.\n"}
    first, second = (waiting(shop, files=files, issue_id=shop.other_issue(n)) for n in ("A", "B"))
    shop.scene.push("main", {"NEWS.md": "Moved."})
    assert "NEWS.md" in shop.scene.files(shop.approve(first)["pull_request"]["branch"])
    shop.scene.push("main", {"README.md": files["README.md"]})
    run = shop.approve(second)
    assert run["pull_request_skipped"] == "base_moved"
    assert "approved change would differ" in run["skip"]["detail"]


def test_nothing_is_approved_while_darner_is_off(new_shop):
    shop = new_shop(publication="approval")
    run = waiting(shop)
    shop.set(enabled=False)
    answer = shop.post(run, "approve", diff_sha256=run["diff_sha256"])
    assert code_of(answer) == (409, "darner_disabled")


def test_a_public_title_names_the_resource_with_its_type(new_shop):
    shop = new_shop(private=False)
    run = shop.approve(shop.worked(shop.fixed()))
    named = f"in service {run['resource']['name']} (issue {run['issue_id'][:8]})"
    assert shop.scene.pulls()[0].title == f"darner: fix KeyError {named}"
