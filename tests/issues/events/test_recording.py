from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import delete, insert

from darner.errors.arrivals import arrival_of
from darner.issues.events.counting import Counted
from darner.issues.events.occurrences import Sender, occurrence_of
from darner.issues.events.recorder import SAMPLE_SECONDS, Dropped, Recorder, Sent
from darner.issues.events.recording import record_event
from darner.issues.events.samples import MAX_SAMPLES, keep_sample, latest_event, sampled_events
from darner.issues.events.tallies import Tally
from darner.issues.merging import merge_issues
from darner.issues.state import set_status
from darner.projects.resources import ensure_resource
from darner.projects.secrets import set_secrets
from darner.records.event import Event, Frame, Raised
from darner.records.statuses import Channel, IssueStatus
from darner.records.times import HOUR
from darner.store.columns import new_id
from darner.store.tables.deployments import deployments
from darner.store.tables.events import events
from darner.store.tables.issues import issues
from tests.kit.events import counts, rows_of
from tests.kit.instances import NOON, make_issue, make_project, opened


def crash(kind="KeyError", message="no total", **fields):
    return Event((Raised(kind, message, (Frame("shop/cart.py", 7, "total"),)),), **fields)


class Shop:
    def __init__(self, instance):
        self.instance, self.project = instance, make_project(instance)
        self.sender = Sender(self.project.id, self.project.resource_id, Channel.SDK, name="key")
        self.recorder = Recorder(instance)

    def record(self, *all_events, **sender):
        who = self.sender._replace(**sender)
        return self.recorder.record([Sent(who, arrival_of(event)) for event in all_events])

    @property
    def issue(self):
        [issue] = rows_of(self.instance)
        return issue

    def samples(self, issue_id=None):
        with self.instance.database.read() as connection:
            return sampled_events(connection, issue_id or self.issue.id)

    def set_status(self, status):
        with self.instance.database.write() as connection:
            set_status(connection, self.issue.id, status, self.instance.now())


@pytest.fixture
def shop(instance):
    return Shop(instance)


@pytest.fixture
def any_shop(any_instance):
    return Shop(any_instance)


def test_events_of_one_error_make_one_issue(any_shop):
    any_shop.record(crash(time=NOON - 9, release="1"), crash(time=NOON - 5, release="2"))
    any_shop.record(crash(time=NOON - 7, release="late\0\ud800"))
    issue = any_shop.issue
    assert (issue.title, issue.culprit) == ("KeyError: no total", "shop/cart.py:7 in total")
    assert (issue.event_count, issue.last_release, issue.consider_at) == (3, "2", NOON)
    assert (issue.first_seen_at, issue.last_seen_at) == (NOON - 9, NOON - 5)
    assert len(rows_of(any_shop.instance, events)) == 3


def test_an_id_counts_once_in_a_batch_and_after_it_however_it_is_spelled(any_shop):
    event_id = new_id()
    first, again = any_shop.record(crash(id=event_id), crash(id=event_id))
    any_shop.recorder = Recorder(any_shop.instance)
    [other] = any_shop.record(crash("OtherError", id=event_id.replace("-", "").upper()))
    assert again == other == Counted(first.issue_id, repeated=True)
    assert any_shop.issue.event_count == 1


def test_two_projects_may_use_the_same_id(shop):
    other = make_project(shop.instance, "other")
    for project in (shop.project, other):
        record_event(shop.instance, project.id, project.resource_id, crash(id="1"), Channel.SDK)
    assert [issue.event_count for issue in rows_of(shop.instance)] == [1, 1]


def test_writers_side_by_side_count_each_event_once(any_shop):
    batch = [Sent(any_shop.sender, arrival_of(crash(id=str(number)))) for number in range(20)]

    def record_each(_):
        recorder = Recorder(any_shop.instance)
        return sum(not recorder.record([sent])[0].repeated for sent in batch)

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(record_each, range(4))) == 20
    assert any_shop.issue.event_count == 20


def test_environments_and_resources_have_issues_of_their_own(shop):
    with shop.instance.database.write() as connection:
        worker = ensure_resource(connection, shop.project.id, "worker")
    shop.record(*(crash(environment=name) for name in (None, " ", "Production", "staging")))
    shop.record(crash(), resource_id=worker)
    found = {(one.environment, one.resource_id, one.event_count) for one in rows_of(shop.instance)}
    own = shop.project.resource_id
    assert found == {("production", own, 3), ("staging", own, 1), ("production", worker, 1)}


def test_a_browsers_event_never_joins_a_servers_issue(shop):
    [server] = shop.record(crash(breadcrumbs=("real",)))
    shop.instance.now.advance(HOUR)
    [browser] = shop.record(crash(breadcrumbs=("forged",)), public=True)
    found = {one.id: (one.public, one.event_count) for one in rows_of(shop.instance)}
    assert found == {server.issue_id: (False, 1), browser.issue_id: (True, 1)}
    assert [one.breadcrumbs for one in shop.samples(server.issue_id)] == [("real",)]


def test_a_message_is_not_considered_for_a_run(shop):
    shop.record(Event(message="disk is slow"))
    assert (shop.issue.exception, shop.issue.consider_at) == (False, None)


def test_only_an_event_later_than_its_resolution_reopens_an_issue(shop):
    shop.record(crash())
    shop.set_status(IssueStatus.RESOLVED)
    shop.instance.now.advance(60)
    shop.record(crash(time=NOON - 1))
    assert (shop.issue.status, shop.issue.regressed_at) == ("resolved", None)
    shop.record(crash(time=NOON + 30), crash(time=NOON + 40))
    assert (shop.issue.status, shop.issue.regressed_at) == ("open", NOON + 30)


def test_an_ignored_issue_stays_ignored_and_counts_on(shop):
    shop.record(crash())
    shop.set_status(IssueStatus.IGNORED)
    shop.instance.now.advance(60)
    shop.record(crash())
    assert (shop.issue.status, shop.issue.event_count) == ("ignored", 2)


@given(st.lists(st.none() | st.floats(), min_size=1, max_size=8))
def test_times_stay_in_order_and_out_of_the_future(times):
    sender = Sender("project", "resource", Channel.SDK)
    batch = [occurrence_of(sender, arrival_of(crash(time=time)), str, NOON) for time in times]
    tally = Tally(True, batch[0].time, batch[0].time)
    for one in batch:
        before = tally.last_seen_at
        tally.count(one, NOON)
        assert 0 < tally.first_seen_at <= one.time <= tally.last_seen_at <= NOON
        assert tally.last_seen_at >= before


def test_a_burst_keeps_its_first_and_last_event(any_shop):
    for number in range(5):
        any_shop.record(crash(breadcrumbs=(str(number),)))
    assert len(any_shop.samples()) == 1
    any_shop.recorder.keep_latest()
    assert [one.breadcrumbs for one in any_shop.samples()] == [("0",), ("4",)]


def test_a_steady_stream_refreshes_the_latest_sample_and_a_late_event_does_not(shop):
    for name, age in (("first", 0), ("second", 0), ("third", 0), ("late", HOUR)):
        shop.instance.now.advance(SAMPLE_SECONDS)
        shop.record(crash(breadcrumbs=(name,), time=shop.instance.now() - age))
    with shop.instance.database.read() as connection:
        assert latest_event(connection, shop.issue.id).breadcrumbs == ("third",)
    assert len(shop.samples()) == 2


def test_each_release_has_a_sample_up_to_a_limit_that_spares_the_first(any_shop):
    any_shop.record(*(crash(release=str(n), time=NOON - 99 + n) for n in range(MAX_SAMPLES + 2)))
    assert [int(one.release) for one in any_shop.samples()] == [0, *range(3, MAX_SAMPLES + 2)]


def test_a_sample_of_a_very_deep_stack_keeps_both_ends(shop):
    frames = tuple(Frame("shop/tree.py", line, "walk") for line in range(5000))
    shop.record(Event((Raised("RecursionError", "", frames),)))
    assert [one.line for one in shop.samples()[0].last.frames] == [*range(50), *range(4800, 5000)]


def test_each_deployment_has_a_sample(shop):
    deployment = {
        "project_id": shop.project.id,
        "resource_id": shop.project.resource_id,
        "environment": "production",
        "status": "live",
        "reported_by": "ci",
        "dirty": False,
        "trusted": False,
        "verification": "none",
    }
    for name in ("a", "b"):
        with shop.instance.database.write() as connection:
            started = {"id": new_id(), "started_at": shop.instance.now()}
            connection.execute(insert(deployments).values(**deployment, **started))
        for number in range(3):
            shop.record(crash(breadcrumbs=(f"{name}{number}",)))
            shop.instance.now.advance(SAMPLE_SECONDS)
    assert [one.breadcrumbs[0] for one in shop.samples()] == ["a0", "b0", "b2"]


def test_an_issue_that_is_counted_elsewhere_can_have_a_sample(shop):
    issue_id = make_issue(shop.instance, shop.project)
    with shop.instance.database.write() as connection:
        keep_sample(connection, issue_id, crash(id="1", time=NOON))
    assert shop.samples() == [crash(id="1", time=NOON)]


def test_a_merged_issues_events_go_to_the_survivor(any_shop):
    first, second = any_shop.record(crash(time=NOON - 2), crash("TwinError", time=NOON - 1))
    with any_shop.instance.database.write() as connection:
        merge_issues(connection, first.issue_id, [second.issue_id])
    assert [one.time for one in any_shop.samples(first.issue_id)] == [NOON - 2, NOON - 1]
    assert any_shop.record(crash("TwinError")) == [Counted(first.issue_id, repeated=False)]
    assert {row.issue_id for row in rows_of(any_shop.instance, events)} == {first.issue_id}


def test_an_issue_that_was_just_deleted_comes_back_whole(shop):
    shop.record(crash())
    with shop.instance.database.write() as connection:
        connection.execute(delete(issues))
    shop.record(crash())
    assert (shop.issue.title, len(shop.samples())) == ("KeyError: no total", 1)


def test_a_new_secret_is_hidden_in_every_field_at_once(shop):
    secret = "plum-orchard-lantern"
    frame = Frame(f"shop/{secret}.py", 7, secret, variables={"note": secret})
    texts = dict.fromkeys(("id", "release", "environment", "message", "platform"), secret)
    shop.record(crash())
    set_secrets(shop.instance, shop.project.id, {"PHRASE": secret})
    shop.record(Event((Raised(secret, secret, (frame,)),), fingerprint=(secret,), **texts))
    stored = [rows_of(shop.instance), rows_of(shop.instance, events)]
    stored += [shop.samples(issue.id) for issue in stored[0]]
    assert len(stored) == 4
    assert secret not in repr(stored)


def test_an_event_that_cannot_be_scrubbed_spares_its_batch(shop):
    poisoned = replace(arrival_of(crash()), event=lambda: 1 / 0)
    batch = [Sent(shop.sender, one) for one in (poisoned, arrival_of(crash()))]
    assert shop.recorder.record(batch)[0] is Dropped.UNREADABLE
    assert shop.issue.event_count == 1


def test_the_cap_holds_for_each_key_and_kind_and_spares_known_issues(tmp_path, cache):
    with opened(tmp_path, cache, new_issues_per_hour=2, new_browser_issues_per_hour=1) as instance:
        shop = Shop(instance)

        def capped(*all_events, **sender):
            return [outcome is Dropped.CAPPED for outcome in shop.record(*all_events, **sender)]

        words = [Event(message=word) for word in ("slow", "full", "down", "slow")]
        assert capped(*words) == [False, False, True, False]
        assert capped(crash("A"), crash("B"), crash("C")) == [False, False, True]
        shop.recorder = Recorder(instance)
        assert capped(crash("C"), crash("A")) == [True, False]
        assert capped(crash("D"), crash("E"), name="browser", public=True) == [False, True]
        instance.now.advance(HOUR)
        assert capped(crash("C")) == [False]
        assert counts(instance)["A: no total"] == 2
