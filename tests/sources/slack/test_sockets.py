import json

from darner.records.refusals import Unavailable
from darner.sources.slack import sockets
from darner.sources.slack.sockets import RETRY_SECONDS, hold_slack_sockets
from darner.sources.slack.workspaces import change_workspace
from tests.kit.service import eventually


def test_one_worker_holds_the_socket_and_it_outlives_a_refresh_and_a_drop(instance, new_desk):
    desk = new_desk("socket")
    slack = desk.slack
    assert hold_slack_sockets(instance) == []
    [first] = slack.sockets
    first.send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))
    first.ping()
    eventually(lambda: slack.sockets and first not in slack.sockets, 20)
    desk.mention("the till crashes")

    slack.sockets[0].close()
    eventually(lambda: not desk.workspace()["listening"], 20)
    instance.now.advance(1)
    desk.listen()
    desk.mention("so does the shop")
    assert len(desk.runs()) == 2


def test_a_worker_lets_go_of_a_socket_that_another_has_taken(new_desk):
    desk = new_desk("socket")
    with desk.instance.database.write() as connection:
        change_workspace(connection, desk.workspace()["id"], socket_holder="another")
    desk.instance.now.advance(10)
    eventually(lambda: not desk.slack.sockets, 20)


def test_what_could_not_be_stored_is_not_acknowledged(new_desk, monkeypatch, caplog):
    def full(*_):
        raise Unavailable("The disk is full.", "Free some.")

    desk = new_desk("socket")
    asked = desk.slack.mention("the till crashes")
    with monkeypatch.context() as patch:
        patch.setattr(sockets, "take_event", full)
        lost = desk.slack.push(asked)
        eventually(lambda: "The disk is full." in caplog.text, 20)
    desk.deliver(asked)
    assert lost not in desk.slack.acknowledged


def test_a_revoked_token_is_shown_and_tried_again_later(any_instance, new_desk):
    desk = new_desk(None, any_instance)
    desk.connect("socket")
    desk.slack.mishaps["apps.connections.open"].append("token_revoked")
    hold_slack_sockets(desk.instance)[0].join()
    assert "token_revoked" in desk.workspace()["error"]
    assert hold_slack_sockets(desk.instance) == []
    desk.instance.now.advance(RETRY_SECONDS)
    desk.listen()
    assert desk.workspace()["error"] is None
