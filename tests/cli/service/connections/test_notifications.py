import json

from tests.kit.instances import make_project
from tests.kit.notifying import hook, slack  # noqa: F401


def test_destinations_are_added_tested_listed_and_removed(terminal, hook, slack):  # noqa: F811
    make_project(terminal.instance)
    assert "no destinations" in terminal("notify", "list").out
    assert "whsec" not in terminal("notify", "add", "slack", stdin=f"\ufeff{slack.url}\r\n").out
    added = terminal("notify", "add", "webhook", "on call", "--on", "held", stdin=hook.url)
    assert "whsec" in added.out
    assert "darner notify test 'on call'" in added.out

    assert terminal("notify", "test", "slack").code == 0
    assert slack.shown() == ["This is a test of darner's notifications for shop"]
    slack.answers.append((410, b"channel_is_archived"))
    assert terminal("notify", "test", "slack").code == 1
    listed = terminal("notify", "list").out
    assert "It answered 410 (channel_is_archived)." in listed
    assert slack.path not in listed

    assert [terminal("notify", "remove", "slack").code for _ in range(2)] == [0, 4]
    [left] = json.loads(terminal("notify", "list", "--json").out)["data"]
    assert (left["name"], left["topics"]) == ("on call", ["held"])


def test_an_address_is_refused_as_an_argument(terminal, hook):  # noqa: F811
    refused = terminal("notify", "add", "webhook", hook.url)
    assert (refused.code, hook.path in refused.err) == (2, False)
