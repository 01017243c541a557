import json

import pytest
import yaml

from darner.delivery.handover.strays import find_strays
from darner.publishing.destination import Destination
from darner.records.failures import FailureCode
from darner.records.pulls import Delivery, Target
from darner.records.statuses import Channel
from darner.records.times import DAY, HOUR
from darner.runs.cancelling import cancel_runs
from darner.runs.views.issue_detail import issue_detail
from tests.kit import till
from tests.kit.delivering import on_github
from tests.kit.forges import Fault
from tests.kit.handovers import BLOCKED, UNPROVEN, privileged_on
from tests.kit.telling import found, tell, told_and_fixed
from tests.kit.workflows import GATE

ALLOWED = {"review_fixes": {"enabled": True, "allow_commit": True}}


@pytest.fixture
def reviewed(new_shop):
    """A shop whose pull request 1, from `feature`, has a finding."""

    def make(files=(), **options):
        shop = new_shop(files, **options)
        shop.set(**ALLOWED)
        assert shop.http.put("/v1/review-sign-off", json={"note": "Read."}).status_code == 200
        shop.head = shop.scene.push("feature", {"feature.txt": "New.\n"})
        shop.scene.open_pull("feature", "A feature")
        return shop

    return make


def asking(shop, delivery):
    return found(Channel.REVIEW, target=Target(1, "feature", shop.head, Delivery(delivery)))


def fixed(shop, delivery, **changes):
    return told_and_fixed(shop, asking(shop, delivery), on="feature", **changes)


def status_of(shop, run):
    return issue_detail(shop.instance, run["issue_id"])["status"]


def test_a_stacked_fix_opens_into_the_branch_and_resolves_when_it_merges(reviewed):
    shop = reviewed()
    run = shop.worked(fixed(shop, "stacked"))
    _, pull = shop.scene.pulls()
    assert (run["delivery"], pull.base, run["source_commit"]["sha"]) == (
        "stacked",
        "feature",
        shop.head,
    )
    assert "Finding on #1" in pull.body
    assert shop.scene.branches()["feature"] == shop.head
    shop.scene.merge(pull.number)
    shop.follow(DAY)
    assert (status_of(shop, run), shop.run(run["id"])["deploy_wait"]) == ("resolved", None)


def test_a_commit_lands_once_on_the_branch_and_skips_no_ci(reviewed):
    shop = reviewed()
    before, run_id = shop.scene.messages("feature"), fixed(shop, "commit")
    shop.scene.faults.fail_write(1, Fault.AFTER)
    assert shop.worked(run_id)["status"] == "queued"
    shop.instance.now.advance(HOUR)
    run = shop.worked(run_id)
    assert (run["status"], run["delivery"], run["skip"]) == ("completed", "commit", None)
    assert run["target"]["commit"] == shop.scene.branches()["feature"]
    [added] = set(shop.scene.messages("feature")) - set(before)
    assert len(shop.scene.messages("feature")) == len(before) + 1
    assert "skip ci" not in added
    assert shop.scene.files("feature")["till/cart.py"] == till.FIXED_CART
    assert (len(shop.scene.pulls()), len(shop.said()), status_of(shop, run)) == (1, 1, "resolved")


@on_github
def test_a_revision_of_a_stacked_fix_stays_on_its_base(reviewed, model):
    shop = reviewed()
    shop.worked(fixed(shop, "stacked"))
    more = {"path": "tests/test_cart.py", "new": till.NEW_TEST.replace("no_", "absent_")}
    usual = model.answer
    revision = {"tool_calls": [till.submit(more)]}
    model.answer = lambda request: (
        revision if '"edits"' in json.dumps(request["tools"]) else usual(request)
    )
    shop.scene.comment(2, "@darner add another test")
    shop.hear()
    run = shop.worked(shop.listed()[0]["id"])
    assert (run["trigger"], run["status"], run["skip"]) == ("revision", "completed", None)
    files = shop.scene.files(run["pull_request"]["branch"])
    assert "feature.txt" in files and "absent_" in files["tests/test_cart.py"]


def gated_by_label():
    [(path, text)] = privileged_on({"pull_request": {"types": ["labeled"]}}).items()
    workflow = yaml.safe_load(text)
    workflow["jobs"]["preview"]["if"] = GATE
    return {path: yaml.dump(workflow)}


@on_github
@pytest.mark.parametrize(
    ("files", "changes"),
    [
        ({}, {"verdict": UNPROVEN}),
        ({}, {"review": BLOCKED}),
        (privileged_on({"push": {"branches": ["feature"]}}), {}),
        ({".circleci/config.yml": "version: 2\n"}, {}),
    ],
)
def test_a_fix_that_a_person_should_read_first_is_stacked_and_never_committed(
    reviewed, files, changes
):
    shop = reviewed(files)
    run = shop.worked(fixed(shop, "commit", **changes))
    assert (run["delivery"], run["pull_request"]["base_branch"]) == ("stacked", "feature")
    assert run["target"]["why_stacked"]
    assert shop.scene.branches()["feature"] == shop.head


@on_github
@pytest.mark.parametrize(("labelled", "delivery"), [(False, "commit"), (True, "stacked")])
def test_a_label_that_the_pull_request_already_has_gates_nothing(reviewed, labelled, delivery):
    shop = reviewed(gated_by_label())
    if labelled:
        shop.scene.label(1, "approved")
    assert shop.worked(fixed(shop, "commit"))["delivery"] == delivery


@on_github
def test_a_commit_needs_the_setting_as_it_is_at_the_end_and_any_approval(reviewed):
    shop = reviewed(publication="approval")
    run = shop.worked(fixed(shop, "commit"))
    assert (run["status"], run["approval"]["branch"]) == ("awaiting_approval", "feature")
    shop.set(review_fixes={"enabled": True})
    assert shop.approve(run)["delivery"] == "stacked"
    assert shop.scene.branches()["feature"] == shop.head


def move_head(shop):
    shop.scene.push("feature", {"more.txt": "More.\n"})


SPOILERS = [
    (move_head, "head_moved"),
    (lambda shop: shop.scene.close(1), "pull_request_closed"),
    (lambda shop: shop.set(review_fixes={"enabled": False}), "review_fixes_off"),
    (lambda shop: shop.http.delete("/v1/review-sign-off"), "review_fixes_off"),
]


@on_github
@pytest.mark.parametrize(("spoil", "code"), SPOILERS)
def test_no_model_is_paid_once_the_request_no_longer_stands(reviewed, model, spoil, code):
    shop = reviewed()
    _, run_id = tell(shop.instance, shop.project, asking(shop, "stacked"))
    spoil(shop)
    assert (shop.worked(run_id)["pull_request_skipped"], model.requests) == (code, [])


@on_github
@pytest.mark.parametrize(("spoil", "code"), SPOILERS[:3])
def test_nothing_is_pushed_once_the_request_no_longer_stands(reviewed, spoil, code):
    shop = reviewed(publication="approval")
    run = shop.worked(fixed(shop, "stacked"))
    spoil(shop)
    assert shop.approve(run)["pull_request_skipped"] == code
    assert set(shop.scene.branches()) == {"main", "feature"}


@on_github
def test_a_commit_never_overwrites_one_that_came_at_the_last_moment(reviewed, monkeypatch):
    shop, push = reviewed(), Destination.push

    def too_late(*arguments):
        move_head(shop)
        push(*arguments)

    monkeypatch.setattr(Destination, "push", too_late)
    assert shop.worked(fixed(shop, "commit"))["pull_request_skipped"] == "head_moved"
    files = shop.scene.files("feature")
    assert (files["more.txt"], files["till/cart.py"]) == ("More.\n", till.CART)


@on_github
def test_a_cancelled_commit_does_not_make_the_pull_request_darners(reviewed):
    shop = reviewed()
    run_id = fixed(shop, "commit")
    shop.scene.faults.fail_write(1, Fault.AFTER)
    shop.worked(run_id)
    with shop.instance.database.write() as connection:
        cancel_runs(connection, shop.project.id, FailureCode.CANCELLED, shop.instance.now())
    shop.instance.now.advance(HOUR)
    find_strays(shop.instance)
    assert shop.run(run_id)["pull_request"] is None
