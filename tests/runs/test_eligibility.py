from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from darner.projects.binding import BlockerCode
from darner.projects.settings import Settings
from darner.records.statuses import RunTrigger
from darner.records.times import DAY, HOUR, MINUTE
from darner.runs.eligibility import IssueSnapshot, PastRun, ProjectSnapshot, decide

NOW = 100 * DAY
PROJECT = ProjectSnapshot(settings=Settings(enabled=True), enabled_at=NOW - 9 * DAY)
ISSUE = IssueSnapshot(
    id="issue",
    project_id="project",
    resource_id="resource",
    environment="production",
    exception=True,
    public=False,
    status="open",
    event_count=2,
    first_seen_at=NOW - 5 * DAY,
    last_seen_at=NOW,
    consider_at=NOW,
)
NO_COMMIT = {"pull_request_skipped": "source_unavailable", "source_reason": "no_commit"}
UNATTRIBUTED = {**NO_COMMIT, "source_reason": "deployment_unattributed"}


def run(ago, **fields):
    time = NOW - ago
    ended = {"status": "completed", "started_at": time, "finished_at": time + MINUTE}
    return PastRun(id="run", created_at=time, **ended | fields)


def answer(project=None, trigger=RunTrigger.EVENT, **issue):
    return decide(replace(PROJECT, **project or {}), replace(ISSUE, **issue), trigger, NOW)


def code(**facts):
    return (no_run := answer(**facts)) and no_run.code


def test_the_second_occurrence_starts_a_run():
    assert answer() is None


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({"event_count": 1}, "seen_once"),
        ({"exception": False}, "not_exception"),
        ({"status": "resolved"}, "issue_not_open"),
        ({"status": "ignored"}, "issue_not_open"),
        ({"environment": "staging"}, "other_environment"),
        ({"runs": [run(HOUR)]}, "already_run"),
        ({"runs": [run(HOUR, status="cancelled", failure_code="darner_disabled")]}, "already_run"),
        ({"runs": [run(HOUR, started_at=None, failure_code="cancelled")]}, "already_run"),
        ({"consider_at": None}, "awaiting_recurrence"),
        ({"public": True, "project": {"public_starts": [NOW] * 50}}, "public_run_limit_reached"),
    ],
)
def test_some_reasons_stop_only_an_automatic_run(facts, reason):
    assert code(**facts) == reason
    assert code(**facts, trigger=RunTrigger.PERSON) is None


@pytest.mark.parametrize("trigger", RunTrigger)
@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({"merged_into": "other"}, "issue_merged"),
        ({"project": {"settings": Settings()}}, "darner_disabled"),
        ({"project": {"blocker": BlockerCode.REPOSITORY_CHANGED}}, "repository_changed"),
        ({"runs": [run(0, status="awaiting_approval")]}, "darner_run_in_progress"),
        ({"project": {"starts": [NOW] * 200}}, "project_run_limit_reached"),
    ],
)
def test_some_reasons_stop_every_run(facts, reason, trigger):
    assert code(**facts, trigger=trigger) == reason


def test_a_run_that_was_withdrawn_before_it_began_is_not_the_issues_run():
    withdrawn = run(HOUR, status="cancelled", started_at=None, failure_code="darner_disabled")
    assert answer(runs=[withdrawn]) is None
    assert code(runs=[withdrawn] * 5) == "issue_run_limit_reached"


def test_an_older_error_must_be_seen_again_and_waits_until_darner_has_been_on_a_while():
    just_on = {"enabled_at": NOW - 30}
    stale = {"last_seen_at": NOW - 40, "consider_at": NOW - 40}
    assert code(project=just_on, **stale) == "awaiting_recurrence"
    waiting = answer(project=just_on, event_count=3)
    assert (waiting.code, waiting.retry_at, waiting.postponed) == ("just_enabled", NOW + 90, True)
    assert answer(project=just_on, event_count=2) is None
    assert answer(project=just_on, event_count=9, first_seen_at=NOW - 1) is None


def test_a_reopened_issue_waits_an_hour_from_when_its_last_run_began():
    last = run(2 * HOUR, started_at=NOW - 20 * MINUTE)
    waiting = answer(runs=[last], regressed_at=NOW)
    assert (waiting.code, waiting.postponed) == ("ran_recently", True)
    assert waiting.retry_at == NOW + 40 * MINUTE
    assert answer(runs=[run(HOUR)], regressed_at=NOW) is None
    assert code(runs=[run(HOUR)], regressed_at=NOW - 2 * HOUR) == "already_run"


def test_a_reopening_during_a_run_is_put_off_and_any_other_event_is_dropped():
    working = [run(MINUTE, status="fixing")]
    assert answer(runs=working, regressed_at=NOW).postponed
    assert not answer(runs=working).postponed


@pytest.mark.parametrize(
    ("runs", "readable_at", "reason"),
    [
        ([run(HOUR, **NO_COMMIT)], None, "awaiting_deployment"),
        ([run(HOUR, **NO_COMMIT)], NOW - 2 * HOUR, "awaiting_deployment"),
        ([run(HOUR, **NO_COMMIT)], NOW - MINUTE, "awaiting_recurrence"),
        ([run(HOUR, **NO_COMMIT)], NOW - 3 * MINUTE, None),
        ([run(2 * HOUR), run(HOUR, **NO_COMMIT)], NOW - 3 * MINUTE, "already_run"),
        ([run(HOUR, **UNATTRIBUTED)], None, None),
        ([run(30, **UNATTRIBUTED)], None, "awaiting_recurrence"),
        ([run(2 * HOUR, **NO_COMMIT), run(HOUR, **UNATTRIBUTED)], None, None),
        ([run(2 * HOUR, **UNATTRIBUTED), run(HOUR, **UNATTRIBUTED)], None, "awaiting_deployment"),
        ([run(2 * HOUR, **UNATTRIBUTED), run(HOUR, **UNATTRIBUTED)], NOW - 3 * MINUTE, None),
    ],
)
def test_a_run_that_read_no_code_earns_another(runs, readable_at, reason):
    assert code(runs=runs, readable_at=readable_at) == reason


@pytest.mark.parametrize("skip", ["access_lost", "permission_missing", "publish_failed"])
def test_a_run_that_the_forge_turned_away_before_the_model_earns_another(skip):
    away = run(HOUR, pull_request_skipped=skip)
    assert code(runs=[away]) is None
    assert code(runs=[run(DAY, **UNATTRIBUTED), away]) is None
    assert code(runs=[away], project={"lacks_access": True}) == "awaiting_access"
    assert code(runs=[run(MINUTE, pull_request_skipped=skip)]) == "ran_recently"
    assert code(runs=[away], consider_at=None) == "awaiting_recurrence"
    assert code(runs=[replace(away, title="Paid for")]) == "already_run"
    assert code(runs=[run(DAY), away]) == "already_run"


def test_a_limit_lapses_a_day_after_the_start_that_filled_it():
    runs = [run(hours * HOUR) for hours in (30, 20, 4, 3, 2, 1)]
    limited = answer(trigger=RunTrigger.PERSON, runs=runs)
    assert (limited.code, limited.retry_at) == ("issue_run_limit_reached", NOW + 4 * HOUR)
    assert answer(trigger=RunTrigger.PERSON, runs=[run(DAY), *runs[2:]]) is None
    both = answer({"starts": [NOW] * 200}, RunTrigger.PERSON, runs=runs)
    assert (both.code, both.retry_at) == ("project_run_limit_reached", NOW + DAY)


def test_public_errors_leave_the_rest_of_the_projects_starts_to_others():
    assert answer({"starts": [NOW] * 50, "public_starts": [NOW] * 50}) is None


STEPS = st.lists(
    st.tuples(
        st.sampled_from(["event", "event", "event", "deploy", "regress"]),
        st.sampled_from([1, 3 * MINUTE, 2 * HOUR, 2 * DAY]),
        st.sampled_from([{}, NO_COMMIT, NO_COMMIT, UNATTRIBUTED, UNATTRIBUTED]),
    ),
    min_size=20,
    max_size=80,
)


@given(STEPS)
def test_events_alone_start_two_runs_at_most_and_never_more_than_five_a_day(steps):
    issue, now, causes = ISSUE, NOW, 1
    for step, wait, ending in steps:
        now += wait
        causes += step != "event"
        changes = {"deploy": {"readable_at": now}, "regress": {"regressed_at": now}}.get(step, {})
        issue = replace(issue, last_seen_at=now, consider_at=now, **changes)
        if decide(PROJECT, issue, RunTrigger.EVENT, now) is None:
            issue = replace(issue, runs=[*issue.runs, run(NOW - now, finished_at=now, **ending)])
        assert 1 <= len(issue.runs) <= 2 * causes
        assert sum(one.created_at > now - DAY for one in issue.runs) <= 5
