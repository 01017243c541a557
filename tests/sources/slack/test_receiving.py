import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from darner.store.tables.slack import slack_mentions
from tests.kit.slack_workspace import BOT, ELSEWHERE, signed

PATH = "/webhooks/slack"


@pytest.fixture(autouse=True)
def _log_everything(caplog):
    caplog.set_level(logging.INFO, "darner")


def test_slack_gets_its_challenge_back_and_the_workspace_counts_as_heard(desk):
    assert desk.workspace()["last_heard_at"] is None
    trial = signed({"type": "url_verification", "challenge": "3eZbrw"}, desk.instance.now())
    assert desk.http.post(PATH, **trial).json() == {"challenge": "3eZbrw"}
    assert desk.workspace()["last_heard_at"]


def test_a_bad_or_stale_signature_starts_nothing(desk, caplog):
    event, now = desk.slack.event(desk.slack.mention("the till crashes")), desk.instance.now()
    accented = signed(event, now)["headers"] | {"X-Slack-Signature": "v0=é".encode()}
    for delivery, why in [
        (signed(event, now, "another"), "signature is wrong"),
        (signed(event, now) | {"content": b"\xff"}, "signature is wrong"),
        ({"json": event, "headers": accented}, "signature is wrong"),
        (signed(event, now - 301), "five minutes off"),
        (signed(event, now + 301), "five minutes off"),
        ({"json": event}, "timestamp is missing"),
    ]:
        caplog.clear()
        assert (desk.http.post(PATH, **delivery).status_code, why in caplog.text) == (401, True)
    assert desk.http.post(PATH, **signed(b"[]", now)).status_code == 400
    desk.answer()
    assert (desk.reports(), desk.workspace()["last_heard_at"]) == ([], None)


def test_bots_edits_and_unbound_channels_start_nothing_and_the_log_says_why(desk, caplog):
    for fields, why in [
        ({"channel": ELSEWHERE}, "not bound"),
        ({"bot_id": "B2"}, "A bot"),
        ({"user": BOT}, "A bot"),
        ({"subtype": "channel_topic"}, "A bot"),
        ({"edited": {"user": "UANA"}}, "an edit"),
        ({"channel": "no\0pe"}, "channel cannot be read"),
    ]:
        caplog.clear()
        desk.mention("the till crashes", **fields)
        assert why in caplog.text
    assert (desk.reports(), desk.slack.calls("chat.postMessage")) == ([], 0)


def test_a_delivery_is_stored_sealed_before_its_answer_with_no_call_to_slack(desk):
    calls = len(desk.slack.requests)
    desk.deliver(desk.slack.mention("the till crashes \0 on \ud800 this"))
    with desk.instance.database.read() as connection:
        [stored] = connection.execute(select(slack_mentions))
    assert ("till" in str(stored), len(desk.slack.requests)) == (False, calls)
    desk.answer()
    assert desk.reports()[0].own_words == r"the till crashes \x00 on \ud800 this"


def test_repeats_among_several_workers_make_one_issue_one_run_and_one_reply(any_instance, new_desk):
    desk = new_desk(on=any_instance)
    asked = desk.slack.mention("the till crashes")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (desk.deliver(asked), desk.answer()), range(8)))
    desk.deliver(asked)
    desk.answer(600)
    assert [len(one) for one in (desk.reports(), desk.runs(), desk.slack.said(asked))] == [1, 1, 1]
    assert desk.slack.calls("users.info") == 1
