import json

from tests.kit.instances import make_project
from tests.kit.slack_desk import workspace  # noqa: F401
from tests.kit.slack_workspace import APP_TOKEN, BOT_TOKEN, SIGNING_SECRET


def test_a_workspace_is_connected_and_its_channels_are_bound_and_removed(terminal, workspace):  # noqa: F811
    make_project(terminal.instance)
    connect = "slack", "connect", "--url", workspace.url
    assert "No workspace" in terminal("slack", "status").out
    assert "No Slack workspace" in terminal("slack", "bind", "bugs").err
    assert "the bot token, then the app token" in terminal(*connect, stdin=BOT_TOKEN).err
    saved = f"\ufeff{BOT_TOKEN}\r\n\r\n{APP_TOKEN} \r\n"
    assert terminal(*connect, stdin=saved).out.startswith("Connected Northwind.")
    assert "socket, not listening" in terminal("slack", "status").out
    again = terminal(*connect, "--events", "--json", stdin=f"{BOT_TOKEN}\n{SIGNING_SECRET}")
    assert json.loads(again.out)["mode"] == "events"

    assert "up to 9 a day, and 5" in terminal("slack", "bind", "#bugs", "--per-day", 9).out
    row = terminal("slack", "list").out.splitlines()[-1]
    assert row.split() == ["#bugs", "CBUGS", "Northwind", "0", "9", "5"]
    assert [terminal("slack", "remove", "#bugs").code for _ in range(2)] == [0, 4]
    assert terminal("slack", "disconnect", "Northwind").code == 1
    assert terminal("slack", "disconnect", "T1", "--yes").out == "Disconnected Northwind.\n"


def test_the_manifest_names_darners_address_only_for_events(terminal):
    socket = json.loads(terminal("slack", "manifest").out)["settings"]
    events = json.loads(terminal("slack", "manifest", "--events").out)["settings"]
    assert (socket["socket_mode_enabled"], events["socket_mode_enabled"]) == (True, False)
    assert "request_url" not in socket["event_subscriptions"]
    assert events["event_subscriptions"]["request_url"] == f"{terminal.instance.url}/webhooks/slack"
