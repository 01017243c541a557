"""When a connection is polled, and what its failures do."""

import threading

import pytest

from darner.records.times import DAY
from darner.sources import json_api
from darner.sources.failed_polls import MAX_BACKOFF_SECONDS, backoff
from darner.sources.json_api import wait_asked
from darner.sources.sentry.polling import poll_sentry
from darner.sources.sentry.visit import LEASE_SECONDS
from tests.kit.instances import NOON
from tests.kit.model_server import HttpError
from tests.kit.sentry import fake_sentry
from tests.kit.sentry_pairs import Pair
from tests.kit.service import eventually


def test_a_rate_limit_is_waited_out_and_loses_nothing(either):
    either.there.limit("issues/2/tags", 900)
    either.seen_twice(1, 2, 3)
    either.there.requests.clear()
    either.poll(890)
    assert (either.there.requests, "429" in either.status.last_error.message) == ([], True)
    either.poll(10)
    assert (len(either.issues), either.status.last_error) == (3, None)


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, {"retry-after": "7"}, 7),
        (503, {"retry-after": "Fri, 15 Jan 2027 12:02:00 GMT"}, 120),
        (429, {"x-sentry-rate-limit-reset": str(int(NOON) + 9)}, 9),
        (429, {"retry-after": "soon"}, 60),
        (500, {"x-sentry-rate-limit-reset": str(int(NOON) + 9)}, 0),
    ],
)
def test_the_wait_that_a_server_asks_for_is_read(status, headers, seconds):
    assert wait_asked(status, headers, NOON) == seconds


def test_waits_grow_with_failures_up_to_a_bound():
    assert [backoff(failures, 0) for failures in (1, 2, 10**6)] == [60, 120, MAX_BACKOFF_SECONDS]
    assert (backoff(5, 3), backoff(1, 10**12)) == (3, DAY)


def test_a_revoked_token_is_shown_with_its_remedy(pair):
    pair.connect()
    pair.there.token = "another-token"
    pair.poll()
    assert "darner sentry connect" in pair.status.last_error.remedy
    assert pair.status.polled_at == NOON


@pytest.mark.parametrize(
    "body", [b"<html>", {"detail": "x"}, [7], [{"id": "../1"}], b" " * 2**20 + b"[]"], ids=range(5)
)
def test_an_answer_that_is_no_list_of_issues_closes_no_issue(pair, monkeypatch, body):
    monkeypatch.setattr(json_api, "MAX_ANSWER_MB", 1)
    pair.seen_twice()
    pair.there.fail("group=", HttpError(200, body))
    pair.poll()
    assert "Cannot read the answer" in pair.status.last_error.message
    assert pair.issue().status == "open"


def held_poll(pair):
    """A poll that the server leaves waiting, and the event that lets it go on."""
    release = threading.Event()
    pair.there.fail("tags", lambda: release.wait(30))
    pair.there.occur(1)
    pair.clock.advance(60)
    polls = poll_sentry(pair.instance)
    eventually(lambda: pair.there.calls("tags"))
    return polls, release


def test_a_server_that_hangs_holds_up_no_other_and_is_not_polled_twice(pair):
    with fake_sentry(pair.clock) as elsewhere:
        other = Pair(pair.instance, elsewhere, "blog")
        pair.connect()
        other.connect()
        polls, release = held_poll(pair)
        eventually(lambda: other.status.polled_at == pair.clock())
        asked = len(pair.there.requests)
        elsewhere.occur(1)
        other.poll(60)
        assert (len(other.issues), len(pair.there.requests)) == (1, asked)
        release.set()
        for poll in polls:
            poll.join()


def test_a_poll_that_never_ends_is_taken_over_and_nothing_counts_twice(any_pair):
    any_pair.connect()
    [poll], release = held_poll(any_pair)
    any_pair.poll(LEASE_SECONDS)
    assert any_pair.issue().event_count == 1
    release.set()
    poll.join()
    assert any_pair.issue().event_count == 1


def test_a_poll_under_way_saves_nothing_once_disconnected(pair):
    pair.connect()
    [poll], release = held_poll(pair)
    pair.disconnect()
    release.set()
    poll.join()
    assert pair.issues == []
