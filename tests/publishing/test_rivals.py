import pytest

from darner.publishing.handover import Subject
from darner.publishing.rivals import issue_marker, rival
from darner.records.pulls import Person, PullSummary

URL = "https://forge.example/acme/shop"
ISSUE, ERROR = Subject(forge_issue=12), Subject("3f9a2c71d0", aliases=("SHOP-4F",))


def found(subject, body, branch="mine", same_repository=True, is_bot=False):
    pull = PullSummary(1, "url", "Title", body, Person("a", is_bot), branch, same_repository)
    skipped = rival(subject, [pull], URL)
    return skipped and skipped.code


@pytest.mark.parametrize("body", ["fixes #12", "Closed: acme/shop#12", f"Resolve {URL}/issues/12."])
def test_a_pull_request_that_closes_the_issue_addresses_it(body):
    assert found(ISSUE, body) == "already_addressed"
    assert found(ISSUE, body, is_bot=True) is None


@pytest.mark.parametrize("body", ["See #12", "Fixes #123", "Fixes other/shop#12", "prefixes #12"])
def test_a_mention_or_another_issue_does_not(body):
    assert found(ISSUE, body) is None


def test_an_error_is_known_by_its_id_or_an_alias():
    bodies = ("For 3f9a2c71d0.", "Fixes SHOP-4F", "Fixes SHOP-4F2", "")
    assert [bool(found(ERROR, body)) for body in bodies] == [True, True, False, False]


def test_darners_marker_counts_only_on_its_own_branch():
    assert found(ERROR, issue_marker(ERROR), "darner/x") == "pull_request_open"
    assert found(ERROR, issue_marker(ERROR), "darner/x", same_repository=False) is None
    assert found(Subject(), issue_marker(Subject()), "darner/x") is None
