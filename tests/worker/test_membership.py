from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.worker.membership import Member, all_workers, silences

on_postgres = pytest.mark.parametrize("any_instance", ["postgresql"], indirect=True)


def joined(instance, folder):
    instance.now.advance(1)
    elsewhere = instance.configuration.model_copy(update={"home": folder})
    member = Member(replace(instance, configuration=elsewhere))
    member.join(instance)
    return member


def ids(instance):
    with instance.database.read() as connection:
        return [worker.id for worker in all_workers(connection)]


@given(st.lists(st.booleans(), min_size=1))
def test_silence_is_the_time_since_the_last_beat_that_was_seen(did_beat):
    found, beats = silences({}, [("a", 0)], 3), 0
    for one in did_beat:
        found = silences(found, [("a", beats := beats + one)], 3)
    assert found["a"].seconds == 3 * [*did_beat[::-1], True].index(True)


@on_postgres
def test_the_next_worker_leads_once_the_first_has_been_silent_for_its_timeout(
    any_instance, tmp_path
):
    first, second = (joined(any_instance, tmp_path / name) for name in "ab")
    assert (first.leads, second.leads) == (True, False)
    any_instance.now.advance(10_000)
    for _ in range(9):
        second.beat(any_instance)
    assert ids(any_instance) == [first.id, second.id]
    second.beat(any_instance)
    assert ids(any_instance) == [second.id]
    for member in (first, second):
        member.beat(any_instance)
    assert (first.leads, second.leads) == (False, True)


def test_a_restart_takes_its_predecessors_place_at_once(any_instance, tmp_path):
    joined(any_instance, tmp_path)
    again = joined(any_instance, tmp_path)
    assert (ids(any_instance), again.leads) == ([again.id], True)
