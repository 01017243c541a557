import shlex

from darner.issues.events.recording import record_event
from darner.records.event import Event, Frame, Raised
from darner.records.statuses import Channel
from tests.kit.instances import NOON, make_issue, make_project, make_run

ID = "abcd{}000-0000-4000-8000-000000000000"


def test_the_list_is_a_table_that_ends_with_the_command_for_its_next_page(terminal):
    project = make_project(terminal.instance)
    for n, title in enumerate(("the rest", "a b\x1b[2J\nc", "a b 語", "a b")):
        columns = {"title": title, "event_count": 10**n, "last_seen_at": NOON - n}
        make_issue(terminal.instance, project, id=ID.format(n), **columns)
    first = terminal("issues", "list", "--search", "a b", "--sort", "events", "--limit", 2)
    assert first.out.splitlines() == [
        "ID        STATUS  TITLE   RESOURCE  ENVIRONMENT  EVENTS  LAST SEEN (UTC)",
        "abcd3000  open    a b     shop      production    1,000  2027-01-15 11:59",
        "abcd2000  open    a b 語  shop      production      100  2027-01-15 11:59",
    ]
    last = terminal(*shlex.split(first.err.partition("Next page: darner ")[2]))
    [_, row] = last.out.splitlines()
    assert ("a b\\x1b[2J\\nc" in row, last.err) == (True, "")
    page = terminal("issues", "list", "--limit", 1, "--json").json
    assert (page["data"][0]["title"], page["has_more"]) == ("the rest", True)


def test_an_issue_is_shown_with_its_trace_and_why_no_run_starts(terminal):
    project = make_project(terminal.instance)
    frames = (Frame("app.py", 3, "main"), Frame("cart.py", 7, "total", code="  item['n']"))
    event = Event((Raised("OSError", "closed"), Raised("KeyError", "'n'\x07", frames)))
    issue_id = record_event(terminal.instance, project.id, project.resource_id, event, Channel.SDK)
    run_id = make_run(terminal.instance, project, issue_id, status="failed")
    shown = terminal("issues", "show", issue_id[:8]).out
    assert "darner enable" in shown and run_id[:8] in shown
    assert shown.split("Latest event\n")[1].splitlines()[:5] == [
        "  KeyError: 'n'\\x07",
        "    at total (cart.py:7)",
        "         item['n']",
        "    at main (app.py:3)",
        "  Caused by OSError: closed",
    ]


def test_issues_are_changed_and_merged_by_the_start_of_their_ids(terminal):
    project = make_project(terminal.instance)
    for n in range(3):
        make_issue(terminal.instance, project, id=ID.format(n))
    for verb, status in (("resolve", "resolved"), ("ignore", "ignored"), ("reopen", "open")):
        assert terminal("issues", verb, "ABCD1", "--json").json["status"] == status
    for given, code, words in (
        ("abcd", 2, "Several"),
        ("ffff", 4, "no issue"),
        ("../x", 2, "not an"),
    ):
        refused = terminal("issues", "resolve", given)
        assert (refused.code, refused.out, words in refused.err) == (code, "", True)
    merged = terminal("issues", "merge", "abcd0", "abcd1", ID.format(2))
    assert merged.out == "Merged into abcd0000: KeyError: 'total'\n"
    assert terminal("issues", "show", "abcd1", "--json").json["id"] == ID.format(0)
