from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.projects.settings import Settings
from darner.records.pulls import Delivery, Person, PullRequest, PullState
from darner.records.statuses import RunTrigger
from darner.sources.review.rules import (
    FixStanding,
    LiveFix,
    ReviewStanding,
    chosen,
    repeated,
    why_no_fix,
    why_no_review,
)

STACKED, COMMIT = Delivery.STACKED, Delivery.COMMIT
PULL = PullRequest(
    *(1, "", "", "", Person("owner"), "quantity", True),
    *(PullState.OPEN, False, "head", "main", "base", (), False, None, None),
)


def settings(**changes):
    fixes = {"enabled": True, "allow_commit": True}
    return Settings.model_validate({"enabled": True, "review_fixes": fixes} | changes)


def pull(**changes):
    return {"pull": replace(PULL, **changes)}


FIXABLE = FixStanding(
    settings=settings(), pull=PULL, reviewed="head", production_branch="main", findings=("a", "b")
)
REVIEWABLE = ReviewStanding(settings=settings(), trigger=RunTrigger.COMMAND, pull=PULL)


@pytest.mark.parametrize(
    ("spoiled", "code"),
    [
        ({}, None),
        ({"settings": settings(enabled=False)}, "darner_disabled"),
        ({"settings": settings(reviews={"allow_command": False})}, "review_command_off"),
        (pull(state=PullState.MERGED), "pull_request_not_open"),
        (pull(same_repository=False, draft=True), None),
        ({"reviewed_elsewhere": True}, "reviewed_elsewhere"),
        ({"recent_reviews": 9}, None),
        ({"recent_reviews": 10}, "review_limit"),
        ({"has_model": False}, "no_model"),
        ({"has_budget": False}, "no_budget"),
    ],
)
def test_each_fact_that_refuses_a_review_has_its_code(spoiled, code):
    assert why_no_review(replace(REVIEWABLE, **spoiled)) == code


@pytest.mark.parametrize("delivery", [STACKED, COMMIT])
@pytest.mark.parametrize(
    ("spoiled", "code"),
    [
        ({}, None),
        ({"signed_off": False}, "sign_off_required"),
        ({"settings": settings(review_fixes={"allow_commit": True})}, "review_fixes_off"),
        ({"settings": settings(enabled=False)}, "darner_disabled"),
        ({"is_linked": False}, "repository_changed"),
        ({"is_published": False}, "review_not_published"),
        (pull(same_repository=False), "pull_request_from_fork"),
        (pull(state=PullState.CLOSED), "pull_request_not_open"),
        (pull(head_commit="later"), "head_moved"),
        ({"is_maintainer": False}, "maintainer_required"),
        ({"has_forge_login": False}, "forge_sign_in_required"),
        ({"withheld": {"a", "b"}}, "nothing_to_fix"),
        ({"fixes": [LiveFix("run", COMMIT, ("a",))]}, "fix_in_progress"),
        ({"has_model": False}, "no_model"),
        ({"has_sandbox": False}, "no_sandbox"),
        ({"has_budget": False}, "no_budget"),
    ],
)
def test_each_fact_that_refuses_a_fix_has_its_code(spoiled, code, delivery):
    found = why_no_fix(replace(FIXABLE, **spoiled), delivery)
    assert found == code
    assert not found or (found.message and found.remedy)


@pytest.mark.parametrize(
    ("spoiled", "code"),
    [
        ({"settings": settings(review_fixes={"enabled": True})}, "commit_not_allowed"),
        (pull(head_branch="main"), "branch_reserved"),
        (pull(head_branch="darner/fix-1"), "branch_reserved"),
        ({"fixes": [LiveFix("run", STACKED, ("a",))]}, "fix_in_progress"),
    ],
)
def test_some_facts_refuse_only_a_commit(spoiled, code):
    standing = replace(FIXABLE, **spoiled)
    assert (why_no_fix(standing, STACKED), why_no_fix(standing, COMMIT)) == (None, code)


def test_one_named_finding_that_cannot_be_fixed_refuses_the_whole_request():
    assert why_no_fix(replace(FIXABLE, withheld={"b"}), STACKED, "ab") == "finding_withheld"
    taken = replace(FIXABLE, fixes=[LiveFix("run", STACKED, ("b",), in_progress=False)])
    assert why_no_fix(taken, STACKED, "ab") == "finding_has_fix"
    assert why_no_fix(taken, COMMIT, "a") is None


IDS = [f"{number:02}" for number in range(45)]


def test_applying_fixes_takes_the_first_twenty_that_are_left():
    standing = replace(FIXABLE, findings=IDS, withheld={"00"})
    assert chosen(standing) == tuple(IDS[1:21])
    assert chosen(standing, ["07", "03", "07"]) == ("03", "07")


@given(st.sets(st.sampled_from(IDS), max_size=10), st.lists(st.sampled_from(IDS), max_size=20))
def test_a_request_that_is_sent_again_finds_the_run_that_it_started(withheld, asked):
    before = replace(FIXABLE, findings=IDS, withheld=withheld - set(asked))
    fix = LiveFix("run", STACKED, chosen(before, asked), "ada")
    after = replace(before, fixes=[fix])
    assert repeated(after, STACKED, asked, "ada") == fix
    assert repeated(after, STACKED, asked, "bo") is repeated(after, COMMIT, asked, "ada") is None
    assert not set(chosen(after)) & {*fix.finding_ids, *before.withheld}
