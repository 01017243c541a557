from hypothesis import given
from hypothesis import strategies as st

from darner.delivery.notifications.pacing import Waiting, next_batch, pause_after
from darner.records.notifications import ABOUT_ISSUES, Topic


@given(st.lists(st.tuples(st.sampled_from([*ABOUT_ISSUES, Topic.HELD]), st.sampled_from("abc"))))
def test_gathering_loses_nothing_and_keeps_the_order_that_matters(happened):
    queued = [Waiting(number, *one) for number, one in enumerate(happened)]
    queue, sent = queued, []
    while batch := next_batch(queue):
        assert len({one.topic for one in batch}) == 1
        assert len({one.issue_id for one in batch}) == len(batch)
        queue = [one for one in queue if one not in batch]
        sent += batch
    assert sorted(sent) == queued
    for issue_id in "abc":
        own = [one for one in sent if one.issue_id == issue_id or one.topic is Topic.HELD]
        assert own == sorted(own)


def test_pauses_grow_to_an_hour_and_a_receiver_may_ask_for_up_to_a_day():
    assert [pause_after(n, 0) for n in (1, 2, 3, 4, 5, 999)] == [15, 60, 240, 960, 3600, 3600]
    assert [pause_after(1, asked) for asked in (1, 7200, 10**12)] == [15, 7200, 86400]
