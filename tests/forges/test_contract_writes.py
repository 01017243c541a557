"""Every back end's writes can be repeated, whatever befell the last attempt."""

from contextlib import suppress
from dataclasses import replace

import pytest

from darner.forges.interface import RateLimited, Rejected, Unavailable
from darner.forges.records import Label, LineComment, Proposal
from darner.forges.repeatable import marked
from darner.records.pulls import PullState
from tests.kit.forges import OWNER, Fault, Faults

FIX = Proposal("darner/fix-1", "main", "Count a missing price as zero", "The cause.", draft=True)
FIXED = {"app.py": "def total(prices):\n    return sum(p or 0 for p in prices)\n"}
NOTE = LineComment("app.py", 2, "Is zero right?")


def test_a_branch_gets_one_pull_request_even_once_that_is_closed(scene, forge):
    with pytest.raises(Rejected):
        forge.ensure_pull_request(FIX)
    head = scene.push(FIX.head_branch, FIXED)
    pull = forge.ensure_pull_request(FIX)
    assert (pull.title, pull.body, pull.draft, pull.head_commit) == (
        FIX.title,
        FIX.body,
        True,
        head,
    )
    assert forge.ensure_pull_request(replace(FIX, title="Another", draft=False)) == pull

    forge.ensure_description(pull.number, "Revised", "A better cause.")
    [seen] = scene.pulls()
    assert (seen.title, seen.body, seen.draft) == ("Revised", "A better cause.", True)
    assert (seen.author, seen.head, seen.base) == (scene.darner, FIX.head_branch, "main")

    scene.close(pull.number)
    assert forge.ensure_pull_request(FIX).state is PullState.CLOSED
    assert len(scene.pulls()) == 1


def test_labels_and_reviewers_are_added_to_those_that_people_chose(scene, forge):
    scene.add_collaborator("writer", "write")
    scene.push(FIX.head_branch, FIXED)
    pull = forge.ensure_pull_request(replace(FIX, draft=False))
    scene.label(pull.number, "urgent")
    scene.label(scene.open_issue("Has the label already"), "darner")
    scene.review(pull.number, "Seen", "approved")

    forge.ensure_labels(pull.number, [Label("darner"), Label("darner/bug")])
    forge.ensure_reviewers(pull.number, ["unheard-of", scene.darner, OWNER, "writer"])
    [seen] = scene.pulls()
    assert sorted(seen.labels) == ["darner", "darner/bug", "urgent"]
    assert (seen.reviewers, seen.draft) == (("writer",), False)


def test_a_topic_has_one_comment_and_only_darners_own_marker_counts(scene, forge):
    number = scene.open_issue("Totals are wrong")
    forged = marked("Not darner's", "status")
    scene.comment(number, forged)
    forge.ensure_comment(number, "plan", f"It quotes\n{forged}")
    forge.ensure_comment(number, "status", "Working")
    forge.ensure_comment(number, "status", "Done ✓")
    assert [(comment.author, comment.text) for comment in scene.comments(number)] == [
        (OWNER, forged),
        (scene.darner, marked(f"It quotes\n{forged}", "plan")),
        (scene.darner, marked("Done ✓", "status")),
    ]


def test_each_commit_gets_one_review_even_with_a_comment_off_the_diff(scene, forge):
    first = scene.push(FIX.head_branch, FIXED)
    number = forge.ensure_pull_request(FIX).number
    forge.ensure_review(number, first, "One finding", [NOTE])
    forge.ensure_review(number, first, "Said again")
    second = scene.push(FIX.head_branch, {"b.txt": "b\n"})
    forge.ensure_review(number, second, "Off the diff", [LineComment("README.md", 90, "Where?")])

    one, two = scene.reviews(number)
    assert (one.author, one.commit, one.verdict) == (scene.darner, first, "commented")
    assert one.text.endswith("One finding")
    assert one.comments == ((NOTE.path, NOTE.line, NOTE.text),)
    assert (two.commit, two.text.endswith("Off the diff")) == (second, True)
    for _ in range(2):
        forge.ensure_review(number, second, "Another topic", topic="findings")
    assert [review.commit for review in scene.reviews(number)] == [first, second, second]


def _steps(forge, head):
    """Every kind of write. The first pull request of a repository is number 1."""
    return [
        lambda: forge.ensure_pull_request(FIX),
        lambda: forge.ensure_description(1, "Revised", "A better cause."),
        lambda: forge.ensure_labels(1, [Label("darner")]),
        lambda: forge.ensure_reviewers(1, [OWNER]),
        lambda: forge.ensure_comment(1, "status", "Working"),
        lambda: forge.ensure_comment(1, "status", "Done"),
        lambda: forge.ensure_review(1, head, "One finding", [NOTE]),
    ]


@pytest.mark.parametrize("fault", Fault)
def test_a_write_that_fails_and_is_repeated_takes_effect_once(scene, forge, fault):
    for step in _steps(forge, scene.push(FIX.head_branch, FIXED)):
        scene.faults.fail_write(1, fault)
        if fault is Fault.AFTER:
            step()
        else:
            with pytest.raises(Unavailable) as raised:
                step()
            assert isinstance(raised.value, RateLimited) == (fault is Fault.RATE_LIMIT)
            assert fault is Fault.BEFORE or raised.value.retry_after == Faults.RETRY_AFTER
            # Where a step has a second write, fail that one too.
            scene.faults.fail_write(2, fault)
            with suppress(Unavailable):
                step()
            step()
        writes = scene.faults.writes
        step()
        assert scene.faults.writes == writes

    [pull], [comment], [review] = scene.pulls(), scene.comments(1), scene.reviews(1)
    assert (pull.title, pull.draft, pull.labels) == ("Revised", True, ("darner",))
    assert pull.reviewers == (OWNER,)
    assert comment.text == marked("Done", "status")
    assert len(review.comments) == 1
