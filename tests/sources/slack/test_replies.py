import pytest

from darner.issues.milestones import Mark, mark_run
from darner.records.failures import FailureCode
from darner.records.times import DAY
from darner.sources.slack import replies
from darner.sources.slack.turns import LEASE_SECONDS

POST = "chat.postMessage"


def mark(desk, kind, *why):
    with desk.instance.database.write() as connection:
        mark_run(connection, desk.runs()[0].id, kind, desk.instance.now(), *why)


def test_a_reply_whose_answer_was_lost_is_not_posted_again(desk):
    desk.slack.mishaps[POST].append(lambda handler: handler.connection.close())
    asked = desk.mention("the till crashes")
    assert "cannot be reached" in desk.workspace()["error"]
    desk.answer(60)
    assert (len(desk.slack.said(asked)), desk.workspace()["error"]) == (1, None)


@pytest.mark.parametrize("dies_in", ["_message", "change_workspace"], ids=["before", "after"])
def test_a_worker_that_dies_around_a_post_leaves_one_reply(desk, monkeypatch, dies_in):
    def die(*_, **__):
        raise SystemExit

    asked = desk.deliver(desk.slack.mention("the till crashes"))
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(replies, dies_in, die)
        desk.answer()
    assert len(desk.slack.said(asked)) == (dies_in == "change_workspace")
    desk.answer(LEASE_SECONDS)
    desk.answer(LEASE_SECONDS)
    assert (len(desk.slack.said(asked)), len(desk.runs())) == (1, 1)


def test_a_rate_limit_pauses_the_whole_workspace_and_replies_keep_their_order(desk):
    desk.slack.mishaps[POST].append((429, b"", {"retry-after": "40"}))
    asked = desk.mention("the till crashes")
    calls = len(desk.slack.requests)
    mark(desk, Mark.FAILED, FailureCode.TIMED_OUT)
    other = desk.mention("so does the shop")
    desk.answer(39)
    assert len(desk.slack.requests) == calls
    desk.answer(1)
    looking, failed = desk.slack.said(asked)
    assert ("looking" in looking, FailureCode.TIMED_OUT.message in failed) == (True, True)
    assert len(desk.slack.said(other)) == 1


def test_a_refused_reply_is_dropped_and_the_channel_shows_why(desk):
    desk.slack.mishaps[POST].append("not_in_channel")
    asked = desk.mention("the till crashes")
    desk.answer(600)
    assert (desk.slack.calls(POST), "not_in_channel" in desk.channels()[0]["last_error"]) == (
        1,
        True,
    )
    mark(desk, Mark.FAILED, FailureCode.TIMED_OUT)
    desk.answer()
    assert (len(desk.slack.said(asked)), desk.channels()[0]["last_error"]) == (1, None)


def test_a_reply_is_tried_for_a_day(desk):
    desk.slack.mishaps[POST] += ["internal_error"] * 3
    desk.mention("the till crashes")
    for _ in range(3):
        desk.answer(DAY + 1)
    assert desk.slack.calls(POST) == 2


def test_a_long_wait_is_told_once_and_a_short_one_never(desk):
    asked = desk.mention("the till crashes")
    for why in (FailureCode.SPEND_LIMIT, FailureCode.MODEL_UNAVAILABLE, FailureCode.SPEND_LIMIT):
        mark(desk, Mark.WAITING, why)
        mark(desk, Mark.STARTED)
        desk.answer()
    assert desk.slack.said(asked)[1:] == [
        f"This will take longer. {FailureCode.SPEND_LIMIT.message} See the run"
    ]
