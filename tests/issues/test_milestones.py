from sqlalchemy import delete

from darner.issues import milestone_feed
from darner.issues.milestone_feed import has_unread, take_unread
from darner.issues.milestones import KEPT, Mark, mark_issue, mark_run, mark_status, timeline_of
from darner.issues.state import set_status
from darner.records.failures import FailureCode
from darner.records.statuses import IssueStatus, RunStatus
from darner.runs.cancelling import cancel_runs
from darner.runs.claim import Wait, begin_attempt
from darner.store.tables.issues import issues
from darner.store.tables.milestones import milestones
from tests.kit.events import rows_of
from tests.kit.instances import make_issue, make_project, make_run, opened
from tests.kit.working import till_issue


def timeline(instance, run_id):
    with instance.database.read() as connection:
        return timeline_of(connection, run_id)


def read(instance, reader="one"):
    with instance.database.write() as connection:
        return [(one.kind, one.issue_id) for one in take_unread(connection, reader)]


def change(instance, issue_id, status):
    instance.now.advance(1)
    with instance.database.write() as connection:
        set_status(connection, issue_id, IssueStatus(status), instance.now())


def test_a_timeline_has_each_status_and_why_the_run_waited(any_instance):
    instance, project = any_instance, make_project(any_instance)
    run_id = make_run(instance, project, status="diagnosing")
    claim = begin_attempt(instance, run_id, 0)
    claim.note(activity="Reading")
    claim.note(status=RunStatus.FIXING)
    claim.put_back(Wait(FailureCode.MODEL_UNAVAILABLE))
    with instance.database.write() as connection:
        cancel_runs(connection, project.id, FailureCode.DARNER_DISABLED, instance.now())
    assert [(one.label, one.detail) for one in timeline(instance, run_id)] == [
        ("Queued", ""),
        ("Work began", ""),
        ("Fixing", ""),
        ("Went back to wait", FailureCode.MODEL_UNAVAILABLE.message),
        ("Cancelled", FailureCode.DARNER_DISABLED.message),
    ]


def test_an_issues_milestones_belong_to_the_run_before_them(any_instance):
    instance, project = any_instance, make_project(any_instance)
    issue_id = make_issue(instance, project)
    change(instance, issue_id, "ignored")
    first = make_run(instance, project, issue_id, status="completed")
    change(instance, issue_id, "open")
    second = make_run(instance, project, issue_id, status="completed")
    change(instance, issue_id, "resolved")
    change(instance, issue_id, "resolved")
    assert [one.kind for one in timeline(instance, first)] == ["queued", "reopened"]
    assert [one.kind for one in timeline(instance, second)] == ["queued", "resolved"]


def test_only_the_event_that_brings_an_issue_back_is_marked(any_instance):
    instance, project = any_instance, make_project(any_instance)
    issue_id = till_issue(instance, project)
    till_issue(instance, project)
    assert rows_of(instance, milestones) == []
    change(instance, issue_id, "resolved")
    instance.now.advance(1)
    for _ in range(2):
        till_issue(instance, project)
    assert read(instance) == [("resolved", issue_id), ("regressed", issue_id)]


def test_a_record_keeps_its_newest_and_goes_with_its_issue(any_instance):
    instance, project = any_instance, make_project(any_instance)
    run_id = make_run(instance, project)
    with instance.database.write() as connection:
        for time in range(KEPT + 5):
            mark_run(connection, run_id, Mark.WAITING, time)
    assert [one.time for one in timeline(instance, run_id)[1:]] == [*range(5, KEPT + 5)]
    with instance.database.write() as connection:
        connection.execute(delete(issues))
    assert rows_of(instance, milestones) == []


def test_each_reader_gets_each_milestone_once_whatever_is_deleted(any_instance, monkeypatch):
    monkeypatch.setattr(milestone_feed, "AT_ONCE", 2)
    instance, project = any_instance, make_project(any_instance)
    resolved = [("resolved", make_issue(instance, project)) for _ in range(3)]
    for status, issue_id in resolved:
        change(instance, issue_id, status)
    for reader in ("one", "two"):
        assert [read(instance, reader) for _ in range(3)] == [resolved[:2], resolved[2:], []]
    with instance.database.write() as connection:
        assert (has_unread(connection, "one"), has_unread(connection, "three")) == (False, True)
        connection.execute(delete(issues))
    change(instance, later := make_issue(instance, project), "ignored")
    assert read(instance) == [("ignored", later)]


def test_a_milestone_that_commits_after_a_later_one_is_not_skipped(postgres, tmp_path, cache):
    with opened(tmp_path / "home", cache, database_url=postgres.new_database()) as instance:
        project = make_project(instance)
        slow, quick = make_issue(instance, project), make_issue(instance, project)
        with instance.database.write() as unfinished:
            mark_issue(unfinished, slow, Mark.RESOLVED, instance.now())
            change(instance, quick, "resolved")
            assert read(instance) == [("resolved", quick)]
        with instance.database.read() as connection:
            assert has_unread(connection, "one")
        assert read(instance) == [("resolved", slow)]


def test_every_status_of_a_run_has_a_milestone(instance):
    run_id = make_run(instance, make_project(instance))
    with instance.database.write() as connection:
        for status in RunStatus:
            mark_status(connection, run_id, {"status": status}, instance.now())
    assert len({one.kind for one in timeline(instance, run_id)[1:]}) == len(RunStatus)
