from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.forges.github.issues import Edit, text_at
from darner.records.pulls import Person

START = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.fixture
def number(scene, hub):
    hub.freeze()
    return scene.open_issue("First", "First.")


def test_each_past_version_comes_back(scene, forge, number):
    comment, times = scene.comment(number, "First!", by=scene.bot), []
    for word in ("Second", "Third"):
        scene.tick()
        times.append(scene.tick())
        scene.edit_issue(number, word, f"{word}.")
        scene.edit_comment(comment, f"{word}!")
    scene.tick()
    versions = [forge.issue(number, at) for at in [*times, scene.tick()]]
    assert [(each.title, each.body, each.comments[0].text) for each in versions] == [
        (word, f"{word}.", f"{word}!") for word in ("First", "Second", "Third")
    ]
    assert versions[0].comments[0].author == Person(scene.bot, is_bot=True)


def test_an_edit_in_the_second_of_the_request_leaves_the_text_unknown(scene, hub, forge, number):
    scene.tick()
    scene.edit_issue(number, "Second", "Second.")
    then = forge.issue(number, hub.now() + timedelta(milliseconds=500))
    assert (then.title, then.body) == (None, None)


def test_a_history_that_holds_only_summaries_is_not_taken_for_text(scene, hub, forge, number):
    hub.quirks.edits_hold_whole_text = False
    before = scene.tick()
    scene.edit_issue(number, body="Second.")
    scene.tick()
    assert forge.issue(number, before).body is None
    assert forge.issue(number, scene.tick()).body == "Second."


def test_a_version_that_later_edits_pushed_out_is_unknown(scene, forge, number):
    scene.tick()
    scene.edit_issue(number, body="What the maintainer read.")
    scene.tick()
    asked = scene.tick()
    for place in range(99):
        scene.edit_issue(number, body=f"Edit {place}.")
    assert forge.issue(number, asked).body is None


def test_every_comment_is_read_past_one_page(scene, forge, number):
    for place in range(101):
        scene.comment(number, str(place))
    assert [each.text for each in forge.issue(number).comments] == [*map(str, range(101))]


@given(st.lists(st.integers(0, 6), max_size=5), st.integers(0, 7), st.sets(st.integers(0, 5)))
def test_the_text_is_the_one_that_stood_or_unknown(seconds, asked, deleted):
    versions = list(enumerate([0, *sorted(seconds)]))
    edits = [
        Edit(START + timedelta(seconds=at), None if place in deleted else str(place))
        for place, at in reversed(versions)
    ]
    found = text_at(START + timedelta(seconds=asked), str(len(seconds)), edits if seconds else [])
    stood = str(sum(at < asked for at in seconds))
    if asked in seconds:
        assert found is None
    else:
        assert found == stood or (found is None and deleted)
