"""Each topic, from its cause to Slack and to a webhook."""

import pytest

from darner.delivery.approval.approvals import expire_approvals
from darner.issues.milestones import timeline_of
from darner.records.times import DAY, MINUTE
from tests.kit.delivering import on_github
from tests.kit.handovers import privileged_on
from tests.kit.notifying import Notifier, told
from tests.kit.slack import links

pytestmark = on_github


@pytest.fixture
def listening(hook, slack):
    def to(shop):
        notifier = Notifier(shop.instance, shop.project, shop.http)
        notifier.add(hook.url)
        notifier.add(slack.url, "slack")
        return notifier

    return to


def timeline(shop, run):
    with shop.instance.database.read() as connection:
        return [one.kind for one in timeline_of(connection, run["id"])]


def test_a_fix_is_told_of_from_its_approval_to_its_return(
    new_shipper, any_instance, listening, hook, slack
):
    shop = new_shipper(on=any_instance, publication="approval")
    notifier = listening(shop)
    waiting = shop.worked(shop.fixed())
    notifier.send()
    run = shop.ship(shop.approve(waiting))
    shop.crash()
    notifier.send()

    topics = ["approval_needed", "pull_request_opened", "resolved", "regressed"]
    assert told(hook) == [(topic, [run["issue_id"]]) for topic in topics]
    run_page, pull = f"{shop.instance.url}/runs/{run['id']}", run["pull_request"]["url"]
    assert hook.requests[1].json["data"]["run"]["pull_request"] == {"number": 1, "url": pull}
    issue_page = f"{shop.instance.url}/issues/{run['issue_id']}"
    pages = [[run_page], [run_page, pull], [issue_page], [issue_page]]
    assert [links(message) for message in slack.posted] == pages
    assert [text.partition("\n")[0] for text in slack.shown()] == [
        "Approval needed in till",
        "Pull request opened in till",
        "Issue resolved in till",
        "Issue regressed in till",
    ]
    assert timeline(shop, run) == [
        *("queued", "started", "approval_needed", "approved", "started", "pull_request_opened"),
        *("pull_request_merged", "fix_live", "resolved", "regressed"),
    ]


def test_a_fix_that_the_workflow_gate_holds_is_told_of(new_shop, listening, hook, slack):
    shop = new_shop(privileged_on("pull_request_target"))
    notifier = listening(shop)
    run = shop.worked(shop.fixed())
    notifier.send()
    [held] = [request.json for request in hook.requests]
    assert (held["type"], held["data"]["run"]["hold_codes"]) == ("held", ["ungated_workflows"])
    assert held["data"]["run"]["hold_reason"] in slack.shown()[0]
    assert timeline(shop, run) == ["queued", "started", "held_by_workflows"]


def test_ci_that_the_gate_holds_is_told_of_once(new_shop, listening, hook):
    shop = new_shop(privileged_on("pull_request"))
    notifier = listening(shop)
    run = shop.opened()
    shop.hear()
    shop.follow(DAY)
    notifier.send()
    assert [topic for topic, _ in told(hook)] == ["pull_request_opened", "held"]
    assert timeline(shop, run)[-1] == "ci_held"


def test_a_held_merge_is_told_of_once(merger, listening, hook):
    notifier = listening(merger)
    run = merger.mergeable(source_origin="repository")
    merger.follow(MINUTE)
    merger.report(run, "failure")
    merger.follow(MINUTE)
    merger.follow(MINUTE)
    notifier.send()
    assert [topic for topic, _ in told(hook)] == ["pull_request_opened", "held"]
    assert hook.requests[1].json["data"]["run"]["hold_codes"] == ["person_merges"]
    assert timeline(merger, run)[-2:] == ["merge_held", "ci_failed"]


def test_a_fix_that_merges_by_itself_is_not_held(merger, listening, hook):
    notifier = listening(merger)
    run = merger.landed(merger.mergeable())
    notifier.send()
    assert [topic for topic, _ in told(hook)] == ["pull_request_opened"]
    assert timeline(merger, run)[-2:] == ["ci_passed", "pull_request_merged"]


def test_a_fix_that_a_person_closes_is_not_held(merger, listening, hook):
    notifier = listening(merger)
    run = merger.mergeable()
    merger.scene.close(1)
    merger.follow(MINUTE)
    notifier.send()
    assert [topic for topic, _ in told(hook)] == ["pull_request_opened"]
    assert timeline(merger, run)[-1] == "pull_request_closed"


def test_the_timeline_says_how_an_approval_ended(new_shop):
    shop = new_shop(publication="approval")
    declined = shop.worked(shop.fixed())
    assert shop.post(declined, "reject").is_success
    expired = shop.worked(shop.fixed(issue_id=shop.other_issue("TypeError")))
    shop.instance.now.advance(8 * DAY)
    expire_approvals(shop.instance)
    assert timeline(shop, declined)[-2:] == ["approval_needed", "declined"]
    assert timeline(shop, expired)[-2:] == ["approval_needed", "approval_expired"]
