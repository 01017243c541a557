import pytest

from darner.records.checks import ACTIONS, Check, Checks, CheckState
from darner.sources.builds.results import (
    CiRecord,
    Streak,
    blames_code,
    is_trusted,
    new_failures,
    with_results,
)


def checks(**states):
    return Checks(tuple(Check(name, "ci", CheckState(state)) for name, state in states.items()))


@pytest.mark.parametrize(
    ("name", "summary", "expected"),
    [
        ("CI / build (push)", "Failing after 12s", True),
        ("Build and deploy / compile (push)", "", True),
        ("release-build", "", True),
        ("Build and deploy / deploy (push)", "", False),
        ("codecov/patch", "", False),
        ("Dependabot", "", False),
        ("build", "The runner has received a shutdown signal.", False),
        ("build", "Has been cancelled", False),
    ],
)
def test_only_a_job_that_ran_the_code_blames_it(name, summary, expected):
    assert blames_code(Check(name, "ci", CheckState.FAILED, summary=summary)) is expected


def test_checks_that_begin_to_fail_together_are_one_failure():
    known = CiRecord(failing={"old": Streak("a", "a", "issue")})
    found = new_failures(known, checks(old="failed", x="failed", y="failed", z="cancelled"), "b")
    assert {since: [c.name for c in some] for since, some in found.items()} == {
        "a": ["old"],
        "b": ["x", "y"],
    }


def test_an_issue_is_mended_when_the_last_of_its_checks_passes():
    known = CiRecord(failing=dict.fromkeys("xy", Streak("a", "a", "issue")))
    known, mended = with_results(known, checks(x="passed", y="pending"), "b", {})
    assert mended == set()
    known, mended = with_results(known, checks(y="passed"), "c", {})
    assert (mended, known) == ({"issue"}, CiRecord({"x": "b", "y": "c"}))


@pytest.mark.parametrize(
    ("name", "reporter", "expected"),
    [
        ("build", ACTIONS, True),
        ("build", "CircleCI[bot]", True),
        ("build", "someone", False),
        ("ci/test", "someone", False),
        ("circleci[bot]", "", False),
    ],
)
def test_a_failure_is_trusted_for_its_reporter_and_never_for_its_name(name, reporter, expected):
    check = Check(name, reporter, CheckState.FAILED)
    assert is_trusted(check, ["circleci[bot]", "ci/test"]) is expected
