import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import event

from darner.delivery.notifications import outbox, pacing, sending
from darner.delivery.notifications.sending import send_notifications
from darner.issues.milestones import Mark, mark_regressions, mark_run
from darner.projects.secrets import set_secrets
from darner.records.times import DAY, HOUR
from tests.kit.instances import make_issue, make_project, make_run
from tests.kit.notifying import PATH, Notifier, told
from tests.kit.receivers import receiving
from tests.kit.service import eventually
from tests.kit.slack import links

DOCS = (Path(__file__).parents[3] / "docs" / "notifications.md").read_text()


def example(language):
    return re.search(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)[1]


def ask_approval(notifier, **columns):
    run_id = make_run(notifier.instance, notifier.project, **columns)
    with notifier.instance.database.write() as connection:
        mark_run(connection, run_id, Mark.APPROVAL_NEEDED, notifier.instance.now())


def regress(notifier, issue_ids):
    with notifier.instance.database.write() as connection:
        mark_regressions(connection, issue_ids, notifier.instance.now())


def test_a_destination_gets_only_its_own_projects_and_topics(any_notifier, hook):
    notifier, instance = any_notifier, any_notifier.instance
    notifier.add(hook.url, topics=["resolved"])
    Notifier(instance, make_project(instance, "other"), notifier.http).resolve()
    ask_approval(notifier)
    own = notifier.resolve()
    notifier.send()
    notifier.send(HOUR)
    assert told(hook) == [("resolved", [own])]
    assert (notifier.state().waiting, notifier.state().next_send_at) == (0, None)


def test_the_manuals_example_verifies_a_message_and_refuses_a_changed_one(notifier, hook):
    exec(example("python"), manual := {})
    notifier.instance.now.time = time.time()
    secret = notifier.add(hook.url)["signing_secret"]
    ask_approval(notifier)
    notifier.send()
    [sent], verify = hook.requests, manual["verify"]
    assert verify(secret, sent.headers, sent.body)["id"] == sent.headers["webhook-id"]
    with pytest.raises(ValueError, match="signature"):
        verify(secret, sent.headers, sent.body.replace(b"shop", b"shoq"))
    with pytest.raises(ValueError, match="old"):
        verify(secret, {**sent.headers, "webhook-timestamp": "1"}, sent.body)

    def fields(body):
        return [*map(list, (body, body["data"], body["data"]["run"], body["data"]["issues"][0]))]

    assert fields(json.loads(example("json"))) == fields(sent.json)


def test_a_failed_message_is_sent_again_unchanged_before_those_behind_it(any_notifier, hook):
    notifier = any_notifier
    notifier.add(hook.url)
    hook.answers += [(500,), (429, b"", {"Retry-After": "600"})]
    first = notifier.resolve()
    notifier.send()
    second = notifier.resolve()
    for seconds, tries in ((14, 1), (1, 2), (599, 2)):
        notifier.send(seconds)
        assert len(hook.requests) == tries
    assert (notifier.state().last_error, notifier.state().waiting) == ("It answered 429.", 2)
    notifier.send(1)
    assert told(hook) == [("resolved", [first])] * 3 + [("resolved", [second])]
    assert len({(one.headers["webhook-id"], one.body) for one in hook.requests}) == 2
    assert (notifier.state().last_error, notifier.state().waiting) == (None, 0)


def test_a_message_that_is_refused_three_times_lets_the_next_one_by(notifier, hook):
    notifier.add(hook.url)
    hook.answers += [(400,)] * 3
    ask_approval(notifier)
    behind = notifier.resolve()
    for _ in range(3):
        notifier.send(60)
    assert told(hook)[3:] == [("resolved", [behind])]
    assert notifier.state().dropped == 1


def test_what_a_dead_destination_missed_is_dropped_after_a_day(any_notifier, hook):
    notifier = any_notifier
    notifier.add(hook.url)
    hook.answers.append((503,))
    ask_approval(notifier)
    notifier.resolve()
    notifier.send()
    notifier.send(DAY)
    state = notifier.state()
    assert (len(hook.requests), state.waiting, state.dropped) == (1, 0, 2)
    assert state.last_error == "It answered 503."
    fresh = notifier.resolve()
    notifier.send()
    assert told(hook)[1:] == [("resolved", [fresh])]


def test_the_outbox_keeps_only_the_newest(any_notifier, hook, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_WAITING", 3)
    any_notifier.add(hook.url)
    resolved = [any_notifier.resolve() for _ in range(5)]
    any_notifier.send()
    assert (told(hook), any_notifier.state().dropped) == ([("resolved", resolved[2:])], 2)


def test_a_good_test_ends_the_wait_for_a_retry(notifier, hook):
    added = notifier.add(hook.url)
    hook.answers.append((503, b"", {"Retry-After": "3600"}))
    issue_id = notifier.resolve()
    notifier.send()
    assert notifier.test(added).json() == {"delivered": True, "error": None}
    notifier.send()
    assert told(hook)[1:] == [("test", []), ("resolved", [issue_id])]


def test_a_destination_that_hangs_delays_no_other(notifier, hook, slack):
    notifier.add(hook.url)
    notifier.add(slack.url, "slack")
    released = threading.Event()
    hook.answers.append(lambda handler: released.wait(60) and handler.reply(200))
    for _ in range(3):
        ask_approval(notifier)
    turns = []
    eventually(lambda: turns.extend(send_notifications(notifier.instance)) or slack.posted[2:], 30)
    assert len(hook.requests) <= 1
    released.set()
    for turn in turns:
        turn.join()
    notifier.send()
    assert len(hook.requests) == len(slack.posted) == 3


def test_several_workers_send_each_message_once(any_notifier, hook):
    any_notifier.add(hook.url)
    for number in range(6):
        ask_approval(any_notifier, title=f"Fix {number}")
    with ThreadPoolExecutor(3) as workers:
        list(workers.map(lambda _: any_notifier.send(), range(3)))
    titles = [one.json["data"]["run"]["title"] for one in hook.requests]
    assert titles == [f"Fix {number}" for number in range(6)]


def test_a_turn_that_is_cut_off_is_taken_again_with_the_same_id(notifier, hook, monkeypatch):
    notifier.add(hook.url)
    notifier.resolve()
    with monkeypatch.context() as patch:
        patch.setattr(sending, "_record", None)
        notifier.send()
    notifier.send(sending.LEASE_SECONDS)
    first, second = hook.requests
    assert first.headers["webhook-id"] == second.headers["webhook-id"]


def test_a_destination_that_is_removed_gets_no_more(any_notifier, hook):
    added, query = any_notifier.add(hook.url), {"project_id": any_notifier.project.id}
    hook.answers.append((500,))
    any_notifier.resolve()
    ask_approval(any_notifier)
    any_notifier.send()
    assert any_notifier.http.delete(f"{PATH}/{added['id']}", params=query).status_code == 204
    any_notifier.send(HOUR)
    assert len(hook.requests) == 1


def test_hundreds_of_issues_at_once_make_one_message(notifier, hook, slack):
    notifier.add(hook.url)
    notifier.add(slack.url, "slack")
    issue_ids = [make_issue(notifier.instance, notifier.project) for _ in range(300)]
    regress(notifier, issue_ids)
    notifier.send()
    assert told(hook) == [("regressed", issue_ids)]
    [lines] = [text.splitlines() for text in slack.shown()]
    assert (lines[0], len(lines), lines[-1]) == ("300 issues regressed in shop", 12, "and 290 more")


def test_a_stream_of_issues_is_gathered_and_keeps_no_approval_waiting(notifier, hook):
    notifier.add(hook.url)
    resolved = []
    for _ in range(20):
        resolved.append(notifier.resolve())
        notifier.send(5)
    assert [len(ids) for _, ids in told(hook)] == [1, 1, 1, 10]
    ask_approval(notifier)
    notifier.send()
    *about_issues, (last, _) = told(hook)
    assert [one for _, ids in about_issues for one in ids] == resolved
    assert last == "approval_needed"


def test_what_was_gathered_goes_without_further_news(notifier, hook):
    notifier.add(hook.url)
    for _ in range(pacing.BURST + 2):
        notifier.resolve()
        notifier.send()
    notifier.send(pacing.GAP)
    assert [len(ids) for _, ids in told(hook)] == [1] * pacing.BURST + [2]


def test_text_from_an_event_or_a_model_stays_text_and_shows_no_secret(notifier, hook, slack):
    notifier.add(hook.url)
    notifier.add(slack.url, "slack")
    title = f"<!channel> @here <https://x.test|*log in*> www.x.test pale-otter-91 {hook.url}"
    notifier.resolve(title=title, environment="<@U1>")
    ask_approval(notifier, title=title)
    set_secrets(notifier.instance, notifier.project.id, {"KEY": "pale-otter-91"})
    notifier.send()
    assert (len(hook.requests), len(slack.posted)) == (2, 2)
    for request in hook.requests + slack.requests:
        assert not re.search(b"pale-otter|" + hook.path.encode(), request.body)
    for message, shown in zip(slack.posted, slack.shown(), strict=True):
        [link] = links(message)
        assert link.startswith(notifier.instance.url)
        assert "<!channel>" in shown
        assert not re.search(r"@here|@U1|://|www\.", shown)
        assert re.fullmatch(r"[\w ]+", message["text"])
        assert (message["unfurl_links"], message["unfurl_media"]) == (False, False)


def test_the_idle_job_only_reads(notifier):
    with receiving() as hook:
        notifier.add(hook.url)
        notifier.resolve()
        notifier.send()
    verbs, engine = [], notifier.instance.database._engine
    event.listen(engine, "before_cursor_execute", lambda *call: verbs.append(call[2].split()[0]))
    assert send_notifications(notifier.instance) == []
    assert verbs == ["BEGIN", "SELECT", "SELECT"]
