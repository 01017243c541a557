import json
from dataclasses import replace

import pytest

from darner.delivery.handover import handing_over
from darner.issues.told import Told
from darner.records.diagnosis import Category
from darner.records.statuses import Channel
from darner.records.times import DAY
from darner.runs.queue import claim_runs
from darner.runs.views.issue_detail import issue_detail
from tests.kit.delivering import Shop, on_github
from tests.kit.handovers import BLOCKED, DIAGNOSIS
from tests.kit.telling import FINDING, QUALITY_ON, found, tell, told_and_fixed

SECURITY = replace(FINDING, security_impact=True)
THREAD = "Maria from Northwind cannot pay"
REPORT = Told(channel=Channel.SLACK, key="1", title=THREAD, own_words="Count it once", text=THREAD)
on_gitea = pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)


def issue_of(shop, run):
    return issue_detail(shop.instance, run["issue_id"])


@on_gitea
def test_a_finding_is_read_at_its_commit_and_opens_as_a_draft_that_demonstrates_it(new_shop, model):
    shop = new_shop()
    shop.set(**QUALITY_ON, autonomy="merge")
    seen_in = shop.scene.branches()["main"]
    shop.scene.push("main", {"NEWS.md": "Later.\n"})
    _, run_id = tell(shop.instance, shop.project, found(finding=replace(FINDING, commit=seen_in)))
    run = shop.worked(run_id)
    assert (run["status"], run["source_commit"]["sha"]) == ("pr_open", seen_in)
    assert FINDING.explanation in json.dumps(model.requests[0])
    [pull] = shop.scene.pulls()
    assert pull.draft
    assert "A failing test demonstrates it." in pull.body
    assert "NEWS.md" in shop.scene.files(pull.head)
    assert (run["proof"]["status"], run["issue"]["demonstrated"]) == ("fails_before", True)
    assert "person_merges" in [hold["code"] for hold in run["merge"]["hold_reasons"]]

    shop.scene.close(pull.number)
    shop.follow(DAY)
    assert tell(shop.instance, shop.project, found(sighting="later"))[0].novelty == "silenced"


@on_github
def test_a_finding_in_a_commit_that_production_lacks_costs_nothing(new_shop, model):
    shop = new_shop()
    elsewhere = shop.scene.push("side", {"a.txt": "a"})
    run = shop.worked(tell(shop.instance, shop.project, found(Channel.SARIF, commit=elsewhere))[1])
    assert run["source_unavailable"]["reason"] == "commit_not_on_production_branch"
    assert model.requests == []


@on_github
@pytest.mark.parametrize(
    ("told", "end", "status"),
    [
        (found(Channel.AIKIDO), "merge", "resolved"),
        (REPORT, "merge", "resolved"),
        (REPORT, "close", "open"),
    ],
)
def test_the_end_of_a_pull_request_settles_its_issue(new_shop, told, end, status):
    shop = new_shop()
    shop.set(autonomy="merge")
    run = shop.worked(told_and_fixed(shop, told))
    assert run["merge"]["status"] == "held"
    getattr(shop.scene, end)(run["pull_request"]["number"])
    shop.follow(DAY)
    assert issue_of(shop, run)["status"] == status


@on_github
def test_only_code_quality_needs_a_passed_review(new_shop):
    shop = new_shop()
    shop.set(**QUALITY_ON)
    run = shop.worked(told_and_fixed(shop, found(), review=BLOCKED))
    assert (run["pull_request_skipped"], shop.scene.pulls()) == ("review_unresolved", [])
    assert run["diagnosis"] and run["diff"]
    assert shop.worked(told_and_fixed(shop, found(Channel.SARIF), review=BLOCKED))["pull_request"]


@on_github
def test_a_finding_opens_once_in_a_repository_that_projects_share(new_shop, model):
    shop = new_shop()
    shop.set(**QUALITY_ON)
    first = shop.worked(told_and_fixed(shop, found()))
    twin = Shop(shop.instance, shop.scene, "twin")
    twin.set(**QUALITY_ON)
    run = twin.worked(tell(twin.instance, twin.project, found())[1])
    assert (run["pull_request_skipped"], model.requests) == ("duplicate_in_repository", [])
    assert first["pull_request"]["url"] in run["skip"]["detail"]


@on_github
def test_code_quality_has_a_cap_of_its_own_which_holds_a_finished_fix(new_shop, any_instance):
    quality = {"enabled": True, "max_open_pull_requests": 1}
    shop = new_shop(on=any_instance)
    shop.set(code_quality=quality)
    shop.worked(told_and_fixed(shop, found(key="a")))
    waiting = told_and_fixed(shop, found(key="b"))
    assert shop.worked(waiting)["failure"]["code"] == "pull_request_limit"
    shop.scene.close(1)
    shop.follow(DAY)
    assert shop.worked(waiting)["status"] == "pr_open"


@on_github
def test_findings_never_keep_a_live_fix_out(new_shop, model):
    shop = new_shop(max_open_pull_requests=1)
    shop.worked(told_and_fixed(shop, found(Channel.SARIF, "a")))
    _, waiting = tell(shop.instance, shop.project, found(Channel.SARIF, "b"))
    live = shop.queued()
    claim_runs(shop.instance)
    assert shop.run(live)["status"] == "diagnosing"
    assert shop.run(waiting)["failure"]["code"] == "pull_request_limit"


@on_github
@pytest.mark.parametrize("channel", [Channel.SCAN, Channel.AIKIDO, Channel.SARIF])
def test_a_security_finding_in_a_public_repository_is_never_read(new_shop, model, channel):
    shop = new_shop(private=False)
    shop.set(**QUALITY_ON)
    run = shop.worked(tell(shop.instance, shop.project, found(channel, finding=SECURITY))[1])
    assert (run["status"], run["failure"]["code"]) == ("cancelled", "security_finding")
    assert (run["source_commit"], model.requests) == (None, [])


@on_github
def test_a_finding_that_the_diagnosis_calls_security_stays_off_a_public_repository(new_shop):
    shop, diagnosis = new_shop(private=False), replace(DIAGNOSIS, category=Category.SECURITY)
    run = shop.worked(told_and_fixed(shop, found(Channel.SARIF), diagnosis=diagnosis))
    assert run["pull_request_skipped"] == "security_finding"


@on_github
def test_a_security_fix_is_not_pushed_to_a_repository_that_is_no_longer_private(shop, monkeypatch):
    publish = handing_over.publish

    def once_public(*arguments):
        shop.scene.repo.visibility = "internal"
        return publish(*arguments)

    monkeypatch.setattr(handing_over, "publish", once_public)
    run = shop.worked(told_and_fixed(shop, found(Channel.AIKIDO, finding=SECURITY)))
    assert (run["pull_request_skipped"], [*shop.scene.branches()]) == ("security_finding", ["main"])


@on_github
@pytest.mark.parametrize("private", [True, False])
def test_a_requested_change_says_so_and_only_a_private_repository_hears_of_the_thread(
    new_shop, private
):
    shop = new_shop(private=private)
    said = dict.fromkeys(("title", "summary", "root_cause"), THREAD)
    diagnosis = replace(DIAGNOSIS, requested=True, **said)
    told = replace(REPORT, url="https://northwind.slack.test/archives/1")
    run = shop.worked(told_and_fixed(shop, told, diagnosis=diagnosis))
    run = run if private else shop.approve(run)
    assert run["diagnosis"]["requested"] is True
    [pull] = shop.scene.pulls()
    assert "proposes a requested change, not a fix" in pull.body
    posted = [pull, shop.scene.messages(pull.head), shop.scene.reviews(1), shop.said()]
    assert ("northwind" in str(posted).lower()) == private
