import threading
from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from darner.delivery.pulls import following
from darner.delivery.pulls.ci import ci_state
from darner.delivery.pulls.following import LEASE_SECONDS, follow_pull_requests
from darner.delivery.pulls.happenings import kind_of
from darner.delivery.pulls.rows import CI_DELAY, wake
from darner.forges.records import Commented
from darner.records.checks import Check, Checks, CheckState
from darner.records.pulls import Person
from darner.records.times import DAY, HOUR, MINUTE
from darner.sources.forge.pauses import POLL_SECONDS
from darner.store.tables.issues import issues
from tests.kit.delivering import Shop, code_of, on_github
from tests.kit.handovers import BLOCKED
from tests.kit.linked import poll
from tests.kit.service import eventually
from tests.kit.working import FILES, set_controls


def pull_of(shop, run):
    return shop.run(run["id"])["pull_request"]


def skips_ci(shop, run):
    return any("[skip ci]" in text for text in shop.scene.messages(run["pull_request"]["branch"]))


def test_ci_starts_once_after_a_minute_and_a_merge_is_recorded(shop):
    run = shop.opened()
    poll(shop.instance)
    shop.follow()
    assert skips_ci(shop, run)
    shop.follow(CI_DELAY)
    pull = pull_of(shop, run)
    assert (skips_ci(shop, run), pull["ci"]) == (False, "awaited")
    assert pull["head"] == shop.scene.branches()[pull["branch"]]
    shop.scene.set_status(pull["head"], "tests", "success")
    shop.follow(5 * MINUTE)
    assert (pull_of(shop, run)["ci"], len(shop.said())) == ("passed", 1)
    commit = shop.scene.merge(pull["number"])
    shop.hear()
    run = shop.run(run["id"])
    assert (run["status"], run["pull_request"]["state"]) == ("completed", "merged")
    assert (run["pull_request"]["merge_commit"], run["merge"]["status"]) == (commit, "held")
    assert run["pull_request"]["merged_at"]
    assert shop.follow(30 * DAY) == 0


@on_github
def test_a_label_holds_ci_until_someone_with_write_access_asks(new_shop, any_instance):
    shop = new_shop(on=any_instance)
    run = shop.opened()
    shop.scene.label(1, "needs-human-review")
    shop.scene.comment(1, "@darner ci", by="stranger")
    shop.hear()
    reasons = {hold["code"] for hold in shop.run(run["id"])["merge"]["hold_reasons"]}
    assert (reasons, skips_ci(shop, run)) == ({"person_merges", "label"}, True)
    shop.scene.comment(1, "@darner ci")
    shop.hear()
    [comment] = shop.said()
    assert ("as asked" in comment, skips_ci(shop, run)) == (True, False)


@on_github
def test_the_fix_of_an_error_that_anyone_could_send_runs_no_ci_until_it_is_read(shop):
    issue_id = shop.other_issue("KeyError")
    with shop.instance.database.write() as connection:
        connection.execute(update(issues).values(public=True))
    run = shop.opened(issue_id=issue_id)
    shop.hear()
    reasons = {hold["code"] for hold in shop.run(run["id"])["merge"]["hold_reasons"]}
    assert (reasons, skips_ci(shop, run)) == ({"person_merges", "public_source"}, True)


@on_github
def test_the_api_starts_a_drafts_ci(shop):
    run = shop.opened(review=BLOCKED)
    shop.hear()
    pull = pull_of(shop, run)
    assert (pull["draft_reason"], pull["ci"], shop.said()) == ("open_pr", "held", [])
    assert code_of(shop.post(run, "ci", commit="0" * 40)) == (409, "run_changed")
    assert shop.post(run, "ci", commit=pull["head"]).status_code == 202
    shop.follow()
    assert not skips_ci(shop, run)
    shop.scene.close(1)
    shop.hear()
    assert code_of(shop.post(run, "ci")) == (409, "no_open_pull_request")


@on_github
def test_drafts_closing_and_reopening_are_followed(shop):
    run, seen = shop.opened(), shop.scene.repo.issues[1]
    for draft, closed, expected in [
        (True, False, ("pr_open", "converted_to_draft")),
        (False, True, ("completed", None)),
        (False, False, ("pr_open", None)),
    ]:
        shop.scene.tick()
        seen.draft, seen.closed = draft, shop.scene.hub.now() if closed else None
        shop.scene.comment(1, "Changed.")
        shop.hear()
        assert (shop.run(run["id"])["status"], pull_of(shop, run)["draft_reason"]) == expected


@on_github
def test_nothing_is_written_while_darner_is_paused_or_off(shop):
    run, faults = shop.opened(), shop.scene.faults
    writes = faults.writes
    set_controls(shop.instance, paused=True)
    assert shop.follow(HOUR) == 0
    set_controls(shop.instance, paused=False)
    shop.set(enabled=False)
    assert shop.follow() == 1
    shop.set(enabled=True)
    shop.follow(DAY)
    assert (faults.writes, pull_of(shop, run)["ci"]) == (writes, "held")


@on_github
def test_an_idle_project_with_open_pull_requests_spends_little_rate_limit(shop):
    for name in "ABCDE":
        shop.opened(issue_id=shop.other_issue(name))
    hub = shop.scene.hub

    def live(seconds):
        for _ in range(seconds // POLL_SECONDS):
            hub.advance(POLL_SECONDS)
            poll(shop.instance)
            shop.follow()

    live(3 * MINUTE)
    spent = hub.limits.spent
    # Nothing reports, so this hour also has the polls for CI's results.
    live(HOUR)
    assert hub.limits.spent - spent < 60
    assert {run["pull_request"]["ci"] for run in shop.listed()} == {"unknown"}
    assert shop.follow(HOUR) == 0


@on_github
def test_a_slow_check_holds_up_no_other_project_and_loses_no_happening(
    shop, new_scene, monkeypatch
):
    instance, other = shop.instance, Shop(shop.instance, new_scene(FILES), "other")
    slow, quick = shop.opened(), other.opened()
    let_go, check = threading.Event(), following.check_pull

    def slowly(instance, run_id):
        if run_id == slow["id"]:
            let_go.wait(60)
        return check(instance, run_id)

    monkeypatch.setattr(following, "check_pull", slowly)
    instance.now.advance(CI_DELAY)
    threads = follow_pull_requests(instance)
    eventually(lambda: sum(thread.is_alive() for thread in threads) == 1)
    assert pull_of(other, quick)["ci"] == "awaited"
    with instance.database.write() as connection:
        wake(connection, slow["id"], instance.now())
    assert follow_pull_requests(instance) == []
    let_go.set()
    for thread in threads:
        thread.join()
    assert shop.follow() == 1


@on_github
def test_a_check_that_was_killed_is_made_again(shop, monkeypatch):
    run = shop.opened()
    with monkeypatch.context() as killed:
        killed.setattr(following, "_check", lambda *_: None)
        assert shop.follow(CI_DELAY) == 1
    shop.follow(LEASE_SECONDS)
    assert pull_of(shop, run)["ci"] == "awaited"


@pytest.mark.parametrize(
    ("states", "age", "expected"),
    [
        ("", MINUTE, "awaited"),
        ("", HOUR, "unknown"),
        ("passed", MINUTE, "awaited"),
        ("passed skipped", HOUR, "passed"),
        ("passed cancelled", HOUR, "unknown"),
        ("failed pending", HOUR, "awaited"),
        ("failed pending", DAY, "failed"),
        ("passed pending", DAY, "unknown"),
        ("failed passed", 1, "failed"),
    ],
)
def test_ci_is_judged_once_it_has_settled(states, age, expected):
    found = tuple(Check(state, "", CheckState(state)) for state in states.split())
    assert ci_state(Checks(found), age) == expected


@pytest.mark.parametrize(
    ("text", "by", "edited", "kind"),
    [
        ("@darner ci", Person("ann"), False, "ci"),
        ("Looks fine.\r\n@Darner CI.\r\n", Person("ann"), False, "ci"),
        ("@darner ci fails on the new test", Person("ann"), False, "revision"),
        ("@darner ci `lint` fails", Person("ann"), False, "revision"),
        ("@darner rename it", Person("ann"), True, "edited"),
        ("> @darner rename it", Person("ann"), False, None),
        ("Comment `@darner ci` to run CI.", Person("ann"), False, None),
        ("@darner rename it", Person("Mender"), False, None),
        ("@darner rename it", Person("builder[bot]", is_bot=True), False, None),
    ],
)
def test_what_a_comment_asks(text, by, edited, kind):
    comment = Commented("1", 1, by, datetime.now(UTC), text, on_pull=True, edited=edited)
    assert kind_of(comment, "mender") == kind
