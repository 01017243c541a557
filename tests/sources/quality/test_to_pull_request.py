import pytest

from tests.kit import till
from tests.kit.delivering import Shop
from tests.kit.quality import CART, SOUND_FILES, THE_BUG, Quality, counts_of
from tests.kit.scanning import is_scan
from tests.kit.working import work

pytestmark = pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)


def on_forge(instance, scene, model):
    shop, first = Shop(instance, scene), scene.branches()["main"]
    return shop, Quality(instance, shop.project, model, lambda f: scene.push("main", f), first)


def test_a_deploy_leads_to_one_draft_and_closing_that_silences_the_finding(
    instance, new_scene, model
):
    shop, quality = on_forge(instance, scene := new_scene(SOUND_FILES), model)
    quality.set(max_open_pull_requests=1)
    head = quality.deploy({CART: till.CART})
    quality.report(head)
    assert counts_of(quality.tick()) == {"found": 1, "created": 1}
    quality.report(head)
    quality.tick()
    [scan], [issue], [run] = map(quality.listed, ("scans", "issues", "runs"))

    run = shop.worked(run["id"])
    assert (run["status"], run["mode"]) == ("pr_open", "code_quality"), (
        run["skip"] or run["failure"]
    )
    assert (run["proof"]["status"], run["source_commit"]["sha"]) == ("fails_before", head)
    [pull] = scene.pulls()
    assert pull.draft and "A failing test demonstrates it." in pull.body
    assert scene.files(pull.head)[CART] == till.FIXED_CART
    [billed] = quality.listed("scans")[0]["billed"]
    assert billed["billable_events"] == {"issue_diagnosed": 1, "pull_request_opened": 1}
    assert (billed["issue_id"], billed["usage"]["calls"]) == (issue["id"], 3)
    assert scan["repository_id"]

    assert quality.scanned()["waiting_reason"] == "pull_request_limit"
    scene.close(pull.number)
    shop.hear()
    assert counts_of(quality.tick()) == {"found": 1, "suppressed": 1}
    assert [(one["status"], one["run_count"]) for one in quality.listed("issues")] == [
        ("ignored", 1)
    ]


def test_a_security_finding_in_a_public_repository_is_recorded_and_gives_no_diff(
    instance, new_scene, model
):
    shop, quality = on_forge(instance, scene := new_scene(SOUND_FILES, private=False), model)
    quality.finds(THE_BUG | {"security": True})
    assert counts_of(quality.scanned()) == {"found": 1, "created": 1}
    [issue] = quality.listed("issues")
    assert quality.listed("runs") == []

    forced = shop.queued(issue["id"])
    work(instance)
    assert shop.run(forced)["failure"]["code"] == "security_finding"
    assert all(map(is_scan, model.requests))
    assert (scene.pulls(), list(scene.branches())) == ([], ["main"])


def test_turning_it_off_and_on_in_the_settings_drops_the_waiting_scan_and_the_runs(
    instance, new_scene, model
):
    shop, quality = on_forge(instance, new_scene(SOUND_FILES), model)
    quality.scanned()
    dropped = quality.deploy()
    assert quality.tick(0)["status"] == "waiting"
    for enabled in (False, True):
        instance.now.advance(1)
        change = {"project_id": shop.project.id, "code_quality": {"enabled": enabled}}
        assert shop.http.patch("/v1/settings", json=change).status_code == 200
    assert quality.tick()["head_sha"] != dropped
    assert [run["failure"]["code"] for run in quality.listed("runs")] == ["code_quality_disabled"]
    assert quality.scanned()["base_sha"] == dropped
