from sqlalchemy import insert, select

from darner.issues.milestones import timeline_of
from darner.records.failures import FailureCode
from darner.runs.cancelling import cancel_runs, withdraw_runs
from darner.store.tables.runs import run_steps
from tests.kit.deploys import runs_of
from tests.kit.instances import make_issue, make_project, make_run


def test_closing_an_issue_cancels_only_a_queued_automatic_run(any_instance):
    project = make_project(any_instance, enabled=True)
    for status, columns, expected in (
        ("resolved", {}, "issue_closed"),
        ("ignored", {"trigger": "backlog"}, "issue_closed"),
        ("open", {}, None),
        ("resolved", {"trigger": "person"}, None),
        ("resolved", {"status": "fixing"}, None),
    ):
        issue = make_issue(any_instance, project, status=status)
        make_run(any_instance, project, issue, **columns)
        withdraw_runs(any_instance)
        assert runs_of(any_instance, issue_id=issue)[0].failure_code == expected


def test_turning_off_spares_finished_fixes_and_other_projects(instance):
    project = make_project(instance)
    stopped = {make_run(instance, project, status=status) for status in ("queued", "reviewing")}
    for status in ("awaiting_approval", "pr_open"):
        make_run(instance, project, status=status)
    make_run(instance, make_project(instance, "other"))
    with instance.database.write() as connection:
        cancel_runs(connection, project.id, FailureCode.DARNER_DISABLED, instance.now())
    cancelled = runs_of(instance, status="cancelled", finished_at=instance.now())
    assert {run.id for run in cancelled} == stopped


def test_a_cancelled_run_keeps_no_journal(any_instance):
    project = make_project(any_instance)
    cancelled = make_run(any_instance, project, status="fixing")
    other = make_run(any_instance, make_project(any_instance, "other"), status="fixing")
    with any_instance.database.write() as connection:
        step = insert(run_steps).values(name="fixer/1", version="1", result={"value": "a reply"})
        connection.execute(step, [{"run_id": cancelled}, {"run_id": other}])
        cancel_runs(connection, project.id, FailureCode.DARNER_DISABLED, any_instance.now())
        assert connection.scalars(select(run_steps.c.run_id)).all() == [other]
        last = timeline_of(connection, cancelled)[-1]
    assert (last.kind, last.codes) == ("cancelled", ("darner_disabled",))
