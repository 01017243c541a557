import pytest

from darner.cli.printing.run_page import print_run_page
from darner.issues.state import set_status
from darner.records.lineage import SETTLING
from darner.records.statuses import IssueStatus
from darner.records.times import DAY, HOUR, MINUTE, iso
from tests.kit import till
from tests.kit.delivering import on_github
from tests.kit.deploys import runs_of
from tests.kit.forges import Fault
from tests.kit.handovers import privileged_on
from tests.kit.merging import ending
from tests.kit.working import FILES, model, work  # noqa: F401

pytestmark = on_github


def revert_of(shop, run):
    return shop.run(shop.run(run["id"])["revert"]["run_id"])


def pull_of(shop, run):
    return shop.scene.pulls()[run["pull_request"]["number"] - 1]


def test_a_traced_fix_gets_one_revert_for_a_person(shipper, capsys):
    fix = shipper.live()
    shipper.scene.push("main", {"README.md": "Later.\n"})
    remedy = shipper.new_error()
    shipper.new_error("ValueError")
    revert = revert_of(shipper, fix)
    assert len(runs_of(shipper.instance, trigger="revert")) == 1
    assert revert["id"] == revert_of(shipper, remedy)["id"]
    assert [hold["code"] for hold in revert["merge"]["hold_reasons"]] == ["person_merges"]
    assert (revert["proof"], revert["review"], revert["usage"]["calls"]) == (None, None, 0)
    pull = pull_of(shipper, revert)
    assert shipper.scene.files(pull.head) == FILES | {"README.md": "Later.\n"}
    assert "This reverts #1" in pull.body
    assert "`till/cart.py`" in pull.body
    assert not pull.draft
    assert shipper.scene.reviews(pull.number) == []
    assert shipper.run(remedy["id"])["lineage"]["pull_requests_opened"] == 2

    print_run_page(shipper.run(fix["id"]))
    print_run_page(shipper.run(remedy["id"]))
    print_run_page(revert)
    shown = capsys.readouterr().out
    assert "After the merge  regressed" in shown
    assert f"The error was traced to the fix of run {fix['id'][:8]}." in shown
    assert "Revert  PR open" in shown

    assert shipper.merge(revert)["deploy_wait"] is None
    assert shipper.issue(revert["issue_id"])["status"] == "resolved"
    assert shipper.outcomes()["totals"]["pull_requests_merged"] == 1


def test_no_model_revises_a_revert(shipper, model):  # noqa: F811
    shipper.live()
    revert = revert_of(shipper, shipper.new_error())
    number = revert["pull_request"]["number"]
    shipper.scene.comment(number, "@darner keep the test")
    shipper.hear()
    work(shipper.instance)
    shipper.follow()
    assert any("is a revert" in said for said in shipper.said(number))
    assert model.requests == []


def test_a_revert_that_conflicts_says_so(shipper):
    shipper.live()
    shipper.scene.push("main", {"till/cart.py": till.FIXED_CART.replace('", 1)', '", 2)')})
    shipper.repository()
    remedy = shipper.new_error()
    assert remedy["revert"]["pull_request_skipped"] == "revert_conflicts"
    assert revert_of(shipper, remedy)["skip"]["detail"] == "It conflicts in till/cart.py."
    assert remedy["status"] == "pr_open"


def test_a_public_revert_waits_for_approval_survives_an_outage_and_says_little(new_shipper):
    shop = new_shipper(private=False)
    shop.ship(shop.approve(shop.worked(shop.fixed())))
    revert = revert_of(shop, shop.new_error())
    assert (revert["status"], len(shop.scene.pulls())) == ("awaiting_approval", 1)
    shop.scene.faults.fail_write(2, Fault.RATE_LIMIT)
    assert shop.approve(revert)["status"] == "queued"
    shop.instance.now.advance(MINUTE)
    [_, pull] = shop.worked(revert["id"]) and shop.scene.pulls()
    posted = " ".join([pull.title, pull.body, pull.head, shop.scene.messages(pull.head)[0]])
    assert "This reverts #1" in posted
    assert not any(word in posted for word in ("TypeError", "cart.py", "quantity"))


def test_the_workflow_gate_holds_a_revert_too(shipper):
    shipper.live()
    shipper.scene.push("main", privileged_on("pull_request_target"))
    assert shipper.new_error()["revert"]["pull_request_skipped"] == "ungated_workflows"
    assert len(shipper.scene.pulls()) == 1


@pytest.mark.parametrize("by_hand", [False, True])
def test_darner_does_not_merge_again_what_a_person_reverted(merger, by_hand):
    fix = merger.landed(merger.new_error("KeyError", till.GOOD_PATCH))
    merger.go_live()
    if by_hand:
        merger.wait(20 * DAY)
        merger.scene.push("main", {"till/cart.py": till.CART})
    else:
        merger.merge(revert_of(merger, merger.new_error()))
    merger.go_live()
    merger.wait(HOUR)
    merger.crash()
    merger.wait()
    again = merger.landed(merger.answer(fix["issue_id"], {"till/cart.py": till.FIXED_CART}))
    status, holds = ending(again)
    assert (status, holds[0]) == ("held", "earlier_fix_reverted")
    assert merger.scene.files("main")["till/cart.py"] == till.CART


def test_a_live_revert_resolves_the_errors_that_stopped_with_it(shipper):
    old = shipper.scene.branches()["main"]
    shipper.live()
    traced = [shipper.new_error(kind) for kind in ("TypeError", "ValueError", "OSError")]

    def resolved_at():
        return [shipper.issue(run["issue_id"])["resolved_at"] for run in traced]

    shipper.merge(revert_of(shipper, traced[0]))
    shipper.deploy(old)
    shipper.wait(HOUR)
    shipper.deploy()
    settled_at = iso(shipper.instance.now() + SETTLING)
    shipper.wait()
    assert resolved_at() == [None] * 3
    shipper.instance.now.advance(SETTLING)
    shipper.crash("OSError")
    shipper.wait()
    assert resolved_at() == [settled_at, settled_at, None]

    with shipper.instance.database.write() as connection:
        set_status(connection, traced[1]["issue_id"], IssueStatus.OPEN, shipper.instance.now())
    shipper.deploy(shipper.scene.push("main", {"README.md": "Later.\n"}))
    shipper.wait(HOUR)
    assert resolved_at() == [settled_at, None, None]
