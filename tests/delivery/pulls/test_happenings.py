from datetime import UTC, datetime

import pytest

from darner.delivery.pulls.happenings import kind_of
from darner.forges.records import Commented
from darner.records.pulls import Person


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("@darner review", None),
        ("@Darner Review this, please", None),
        ("@darner reviewers want another name", "revision"),
        ("@darner review\n@darner rename it", "revision"),
        ("@darner review\n@darner ci", "ci"),
    ],
)
def test_a_line_that_asks_for_a_review_asks_nothing_of_the_fix(text, kind):
    comment = Commented("1", 1, Person("ann"), datetime.now(UTC), text, on_pull=True)
    assert kind_of(comment, "darner") == kind
