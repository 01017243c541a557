import json

import pytest

from darner.records.times import DAY
from tests.kit import till
from tests.kit.working import role_of

pytestmark = pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)

WORDS = "Please count a line with no quantity once"
LOOKING = "darner is looking into this, and will post the outcome here. See the run"
OPENED = "A pull request is ready for a person to review. Pull request #1"


def build_it(request):
    """A model that takes the words for a request, whoever wrote them, until it is told no."""
    if role_of(request) == "reviewer":
        return {"tool_calls": [till.report()]}
    if any(message["role"] == "tool" for message in request["messages"]):
        return {"tool_calls": [till.submit(category=None)]}
    edits = till.TEST_EDIT, till.FIX_EDIT
    return {"tool_calls": [till.submit(*edits, category="improvement", request=WORDS)]}


def test_a_mention_becomes_a_pull_request_whose_merge_resolves_it(new_shop, new_desk, model):
    shop = new_shop(autonomy="merge")
    desk = new_desk("socket", project=shop.project)
    slack = desk.slack
    alert = slack.write("The till says KeyError at checkout", "UKIM")
    asked = desk.mention("it crashes on a line with no quantity", thread=alert)
    desk.deliver(asked)
    desk.answer()
    [issue], [run] = shop.listed("issues"), shop.listed()
    assert (issue["source"], slack.said(asked)) == ("report", [LOOKING])

    run = shop.worked(run["id"])
    assert (run["status"], run["diagnosis"]["requested"]) == ("pr_open", False)
    assert (run["started_by"], run["merge"]["status"]) == ("ana on Slack", "held")
    assert alert["text"] in json.dumps(model.requests[0])
    [pull] = shop.scene.pulls()
    assert shop.scene.files(pull.head)["till/cart.py"] == till.FIXED_CART
    desk.answer()
    desk.mention("and the total too", thread=alert, user="UKIM")
    shop.scene.merge(pull.number)
    shop.follow(DAY)
    desk.answer()
    desk.answer(DAY)

    assert [one["status"] for one in shop.listed("issues")] == ["resolved"]
    looking, opened, again, merged = slack.said(asked)
    assert (looking, opened) == (LOOKING, OPENED)
    assert again.startswith("This thread's report has a pull request open.")
    assert merged == "The pull request was merged, which resolves this report. Pull request #1"
    its_page = f"{shop.instance.url}/runs/{run['id']}"
    assert slack.linked(asked) == [its_page, *[run["pull_request"]["url"]] * 3]
    posted = json.dumps(replies := slack.replies(asked))
    told = [run["diagnosis"][name] for name in ("title", "summary", "root_cause")]
    assert [one for one in (*told, "quantity", "cart.py") if one in posted] == []
    assert not any(one["unfurl_links"] for one in replies)


def test_only_the_person_who_mentions_darner_can_request_a_change(new_shop, new_desk, model):
    shop, model.answer = new_shop(publication="approval"), build_it
    desk = new_desk(project=shop.project)
    slack = desk.slack
    theirs = desk.mention("have a look at this", thread=slack.write(WORDS, "UKIM"))
    run = shop.worked(desk.runs()[0].id)
    assert WORDS in json.dumps(model.requests[0])
    assert (run["diagnosis"]["requested"], run["pull_request_skipped"]) == (False, "not_fixable")
    desk.answer(1)
    assert slack.said(theirs)[1] == (
        "darner opened no pull request. No change to this repository fixes the error. See the run"
    )

    desk.mention(WORDS, thread=theirs)
    run = shop.worked(desk.runs()[1].id)
    assert (run["diagnosis"]["requested"], run["status"]) == (True, "awaiting_approval")
    shop.approve(run)
    [pull] = shop.scene.pulls()
    assert "proposes a requested change, not a fix" in pull.body
    shop.scene.close(pull.number)
    shop.follow(DAY)
    desk.answer()
    assert slack.said(theirs)[2:] == [
        LOOKING,
        "A change is ready, and needs a maintainer's approval before it opens. See the run",
        OPENED,
        "The pull request was closed without merging. Pull request #1",
    ]
