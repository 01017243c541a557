from hypothesis import given
from hypothesis import strategies as st

from darner.issues.deploys.serving import attribute
from darner.records.deployment import Deployment, DeploymentStatus
from darner.records.source import SourceCode, SourcePending, SourceUnavailable
from darner.records.times import HOUR, MINUTE

UNATTRIBUTED = SourceUnavailable(SourceCode.DEPLOYMENT_UNATTRIBUTED)


def deployed(letter, started_at, finished_at, **fields):
    status = DeploymentStatus.ROLLING_OUT if finished_at is None else DeploymentStatus.LIVE
    return Deployment(
        id=f"{letter} {started_at}",
        project_id="project",
        resource_id="resource",
        environment="production",
        reported_by="ci",
        started_at=started_at,
        finished_at=finished_at,
        commit_sha=letter * 40,
        **{"status": status, **fields},
    )


def thrower(reported, seen_at, release=None, waited=0):
    return attribute(reported, seen_at, release, seen_at, seen_at + waited)


OLD = deployed("a", 100, 100, release="1.0", code_tree="one")
NEW = deployed("b", 1000, 1200, release="1.1", code_tree="two")
ROLLING = deployed("b", 1000, None, release="1.1")


def test_an_error_belongs_to_the_deployment_that_was_serving_and_never_a_later_one():
    assert thrower([OLD, NEW], 50) is None
    assert thrower([OLD, NEW], 999) == OLD
    assert thrower([OLD, NEW], 1197) == NEW


def test_a_run_waits_ten_minutes_for_a_rollout_to_end():
    assert thrower([OLD, ROLLING], 1100) == SourcePending(1110)
    assert thrower([OLD, ROLLING], 1100, waited=10 * MINUTE - 1) == SourcePending(1700)
    assert thrower([OLD, ROLLING], 1100, waited=10 * MINUTE) == UNATTRIBUTED


def test_a_run_waits_for_a_recurrence_only_ten_minutes_from_the_error():
    assert isinstance(attribute([OLD, NEW], 1100, None, 1699, 1699), SourcePending)
    assert attribute([OLD, NEW], 1100, None, 1700, 1700) == UNATTRIBUTED


def test_a_rollout_that_never_ends_is_not_waited_for_and_the_next_deploy_clears_it():
    assert thrower([OLD, ROLLING], 1000 + HOUR) == UNATTRIBUTED
    later = deployed("c", 2000, 2000)
    assert thrower([OLD, ROLLING, later], 2100) == later


def test_a_rollout_of_the_same_commit_or_the_same_files_makes_no_one_wait():
    assert thrower([OLD, deployed("a", 1000, None)], 1100) == OLD
    assert thrower([OLD, deployed("b", 1000, None, code_tree="one")], 1100) == OLD
    assert thrower([OLD, deployed("a", 1000, None, dirty=True)], 1100) == SourcePending(1110)


def test_a_failed_deploy_threw_nothing_unless_the_release_says_so():
    failed = deployed("b", 1000, 1200, status=DeploymentStatus.FAILED, release="1.1")
    assert thrower([OLD, failed], 1100) == OLD
    assert thrower([OLD, failed], 1100, "1.1") == failed


def test_a_release_settles_it_by_name_or_by_hash():
    assert thrower([OLD, ROLLING], 1100, "1.1") == ROLLING
    assert thrower([OLD, NEW], 5000, "1.0") == OLD
    assert thrower([OLD, NEW], 1100, "shop@2+BBBBBBB") == NEW
    assert thrower([OLD, NEW], 999, "bbbb") == OLD


def test_a_release_that_several_commits_share_settles_nothing():
    again = deployed("b", 1000, 1200, release="1.0")
    assert thrower([OLD, again], 1100, "1.0") == SourcePending(1110)


SPANS = st.tuples(st.sampled_from("abc"), st.integers(0, 5000), st.none() | st.integers(0, 900))


@given(st.lists(SPANS, max_size=6), st.integers(0, 6000), st.integers(0, 900))
def test_no_wait_passes_ten_minutes_and_no_later_deployment_is_blamed(spans, seen_at, waited):
    reported = [deployed(one, at, None if took is None else at + took) for one, at, took in spans]
    found = thrower(reported, seen_at, waited=waited)
    if isinstance(found, SourcePending):
        assert seen_at + waited < found.until <= seen_at + 10 * MINUTE
    if isinstance(found, Deployment):
        assert found.finished_at <= seen_at + 5
