import pytest

from darner.records.failures import FailureCode
from darner.records.times import DAY
from darner.runs.cancelling import cancel_runs
from darner.sources.slack.rules import Ignored, ignored_author
from darner.sources.slack.shapes import User
from tests.kit.instances import make_project
from tests.kit.slack_workspace import BOT_TOKEN, BUGS, TEAM


def last_said(desk, message):
    return desk.slack.said(message)[-1]


def test_a_report_has_its_authors_words_and_the_thread_before_them_with_secrets_hidden(desk):
    slack = desk.slack
    alert = slack.write("", None, bot_id="B2", attachments=[{"title": "Checkout fails in EU"}])
    for user, words in (("UKIM", f"I used {BOT_TOKEN}"), ("UANA", "Seen twice"), ("UKIM", "Same")):
        slack.write(words, user, alert)
    asked = desk.deliver(slack.mention("fix it", thread=alert))
    slack.write("Said later", "UKIM", alert)
    desk.answer()
    [told] = desk.reports()
    assert (told.title, told.own_words) == ("Checkout fails in EU", "fix it")
    assert told.text.startswith("An app:\nCheckout fails in EU\n\nPerson 1:\nI used ")
    assert told.text.endswith("The reporter, earlier:\nSeen twice\n\nPerson 1:\nSame")
    assert BOT_TOKEN not in told.text
    place = f"{BUGS}/p{asked['ts'].replace('.', '')}?thread_ts={alert['ts']}"
    assert told.url == f"https://northwind.slack.test/archives/{place}"


@pytest.mark.parametrize(
    ("facts", "why"),
    [
        ({}, None),
        ({"team_id": "T2", "enterprise_user": {"teams": ["T2", TEAM]}}, None),
        ({"team_id": "T2", "enterprise_user": {"teams": ["T2"]}}, "outsider"),
        ({"team_id": None}, "outsider"),
        ({"is_ultra_restricted": True}, "outsider"),
        ({"is_stranger": True}, "outsider"),
        ({"deleted": True}, "outsider"),
        ({"is_bot": True}, "bot"),
        ({"id": "USLACKBOT"}, "bot"),
    ],
)
def test_only_a_full_member_reports(facts, why):
    assert ignored_author(User(**{"id": "U1", "team_id": TEAM, **facts}), TEAM) == why


def test_guests_and_other_workspaces_start_nothing_and_are_told_once_a_day(desk):
    for user in ("UGUEST", "UPARTNER"):
        first, second = (desk.mention("the till crashes", user=user) for _ in range(2))
        assert last_said(desk, first).startswith(Ignored.OUTSIDER.message)
        assert desk.slack.said(second) == []
    assert desk.reports() == []


def test_a_bare_mention_is_asked_for_more(desk):
    assert last_said(desk, desk.mention("")).startswith(Ignored.EMPTY.message)
    assert desk.reports() == []


def test_a_thread_has_one_report_under_way_at_a_time(desk):
    first = desk.mention("the till crashes")
    desk.mention("any news?", thread=first, user="UKIM")
    assert last_said(desk, first).startswith(Ignored.UNDER_WAY.message)
    assert len(desk.runs()) == 1
    with desk.instance.database.write() as connection:
        cancel_runs(connection, desk.project.id, FailureCode.CANCELLED, desk.instance.now())
    desk.answer()
    assert FailureCode.CANCELLED.message in last_said(desk, first)
    desk.mention("it is the quantity", thread=first)
    assert len(desk.runs()) == 2
    assert "the till crashes" in desk.reports()[1].text
    assert "looking into" not in desk.reports()[1].text


def test_limits_hold_for_a_day_even_if_the_channel_is_bound_again(any_instance, new_desk):
    desk = new_desk(on=any_instance, reports_per_day=3, reports_per_person=2)
    *_, third = (desk.mention(f"problem {number}") for number in range(3))
    assert last_said(desk, third).startswith(Ignored.PERSON_LIMIT.message)
    desk.mention("another", user="UKIM")
    desk.http.delete(f"/v1/slack/channels/{BUGS}", params={"project_id": desk.project.id})
    assert desk.bind(reports_per_day=3).json()["reports_today"] == 3
    refused = desk.mention("one more", user="UKIM")
    assert last_said(desk, refused).startswith(Ignored.CHANNEL_LIMIT.message)
    assert len(desk.runs()) == 3
    desk.answer(8 * DAY)
    desk.mention("a week later")
    assert len(desk.runs()) == 4


def test_while_darner_is_off_a_report_is_recorded_and_the_thread_hears_why(instance, new_desk):
    desk = new_desk(project=make_project(instance))
    assert FailureCode.DARNER_DISABLED.message in last_said(desk, desk.mention("the till crashes"))
    assert (len(desk.reports()), desk.runs()) == (1, [])


def test_a_channel_that_is_removed_starts_and_hears_no_more(desk):
    earlier = desk.mention("the till crashes")
    waiting = desk.deliver(desk.slack.mention("so does the shop"))
    desk.http.delete(f"/v1/slack/channels/{BUGS}", params={"project_id": desk.project.id})
    with desk.instance.database.write() as connection:
        cancel_runs(connection, desk.project.id, FailureCode.CANCELLED, desk.instance.now())
    desk.answer()
    assert (len(desk.runs()), len(desk.slack.said(earlier)), desk.slack.said(waiting)) == (1, 1, [])


def test_a_mention_waits_while_slack_fails_and_is_given_up_when_slack_refuses(desk):
    desk.slack.mishaps["users.info"] += [(503, b"down"), (200, b"<html>"), (200, b'{"ok": true}')]
    desk.mention("the till crashes")
    for _ in range(3):
        assert desk.runs() == []
        desk.answer(10)
    assert len(desk.runs()) == 1
    desk.slack.mishaps["users.info"].append("user_not_found")
    assert last_said(desk, desk.mention("so does the shop")).startswith(Ignored.GIVEN_UP.message)
    desk.answer(DAY)
    assert len(desk.runs()) == 1
