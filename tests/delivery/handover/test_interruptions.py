"""Each outside write is cut off in turn, and the forge still ends with one of everything."""

import itertools

import pytest

from darner.delivery.pulls.rows import CI_DELAY
from darner.forges.github.forge import GitHubForge
from darner.records.times import HOUR
from tests.kit import till
from tests.kit.delivering import on_github
from tests.kit.forges import Fault
from tests.kit.handovers import each_fault
from tests.kit.working import role_of, work


class Killed(BaseException):
    """No handler of darner's catches it."""


def settle(shop):
    for _ in range(2):
        shop.instance.now.advance(HOUR)
        if hub := getattr(shop.scene, "hub", None):
            hub.advance(2 * shop.scene.faults.RETRY_AFTER)
        work(shop.instance)
        shop.follow(CI_DELAY)


def assert_one_of_each(shop, run_id, count):
    """`count` fixes have gone this way."""
    run, scene = shop.run(run_id), shop.scene
    pull = run["pull_request"]
    assert (run["status"], pull["ci"] in ("awaited", "unknown")) == ("pr_open", True)
    assert (len(scene.pulls()), len(scene.branches())) == (count, count + 1)
    assert (len(shop.said(pull["number"])), len(scene.reviews(pull["number"]))) == (1, 1)
    assert "darner" in scene.pulls()[-1].labels
    assert scene.branches()[pull["branch"]] == pull["head"]
    assert len(scene.messages(pull["branch"])) == len(scene.messages("main")) + 1


def first_fix(shop):
    """It makes the labels, so that each later fix makes the same writes."""
    shop.set(max_open_pull_requests=100)
    shop.opened()
    shop.follow(CI_DELAY)


@each_fault
def test_a_failed_write_is_made_once_in_the_end(shop, fault):
    first_fix(shop)
    for nth in itertools.count(1):
        run_id = shop.fixed(issue_id=shop.other_issue(f"Error{'X' * nth}"))
        shop.scene.faults.fail_write(nth, fault)
        settle(shop)
        assert_one_of_each(shop, run_id, nth + 1)
        if not shop.scene.faults.fired:
            break
    # The branch, pull request, labels and review; then the copy that starts CI, and its comment.
    assert nth > 6


@on_github
@pytest.mark.parametrize(
    ("write", "after"),
    [
        ("ensure_pull_request", False),
        ("ensure_pull_request", True),
        ("ensure_labels", True),
        ("ensure_review", True),
    ],
)
def test_a_killed_attempt_pushes_the_same_commit_again(shop, monkeypatch, write, after):
    run_id, real = shop.fixed(), getattr(GitHubForge, write)

    def killed(*arguments):
        if after:
            real(*arguments)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(GitHubForge, write, killed)
        work(shop.instance)
    pushed = shop.scene.branches()
    shop.scene.push("main", {"NEWS.md": "Moved."})
    shop.instance.now.advance(HOUR)
    pull = shop.worked(run_id)["pull_request"]
    assert pull["head"] == pushed[pull["branch"]]
    assert (len(shop.scene.pulls()), len(shop.scene.reviews(1))) == (1, 1)


@on_github
def test_a_revision_that_is_cut_off_after_its_push_adds_one_commit(shop, model):
    branch = shop.opened()["pull_request"]["branch"]
    note = {"path": "README.md", "old": "counts once.", "new": "counts as one."}
    model.answer = lambda request: {
        "tool_calls": [till.report() if role_of(request) == "reviewer" else till.submit(note)]
    }
    shop.scene.comment(1, "@darner say one")
    shop.hear()
    before = len(shop.scene.messages(branch))
    shop.scene.faults.fail_write(2, Fault.RATE_LIMIT)
    work(shop.instance)
    assert shop.scene.faults.fired
    shop.instance.now.advance(HOUR)
    work(shop.instance)
    shop.follow()
    assert len(shop.scene.messages(branch)) == before + 1
    assert sum("revised this fix" in text for text in shop.said()) == 1
    assert len(model.requests) == 3
