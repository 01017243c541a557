"""One issue in full: its latest event, its runs, and why no other starts."""

from sqlalchemy import select

from darner.fixing.hiding import hide_fields
from darner.issues.events.samples import latest_event
from darner.issues.events.views import event_view
from darner.issues.lookup import find_issue
from darner.issues.summaries import issue_summaries
from darner.issues.told_views import told_view
from darner.projects.instance import Instance
from darner.projects.secrets import redactor_for
from darner.proof.views import Json
from darner.records.times import iso
from darner.runs.reasons import NoRun
from darner.runs.starting import why_no_run
from darner.runs.views.summaries import run_summaries
from darner.store.tables.runs import runs

MAX_RUNS = 10


def issue_detail(instance: Instance, issue_id: str) -> Json:
    with instance.database.read() as connection:
        project_id = find_issue(connection, issue_id).project_id
    redactor = redactor_for(instance, project_id)
    with instance.database.read() as connection:
        issue_id = find_issue(connection, issue_id).id
        summary = issue_summaries(connection, [issue_id], redactor)[issue_id]
        event = latest_event(connection, issue_id)
        own = select(runs.c.id).filter_by(issue_id=issue_id).limit(MAX_RUNS)
        newest = connection.scalars(own.order_by(runs.c.created_at.desc(), runs.c.id.desc())).all()
        found = run_summaries(connection, newest, redactor)
        no_run = why_no_run(connection, issue_id, instance.now())
        told = told_view(connection, issue_id, redactor)
    return {
        **summary.model_dump(mode="json"),
        **told,
        "latest_event": event and event_view(event, redactor),
        "runs": [run.model_dump(mode="json") for run in found],
        "why_no_run": no_run and hide_fields(_no_run_view(no_run), redactor),
    }


def _no_run_view(no_run: NoRun) -> Json:
    return {
        "code": no_run.code,
        "message": no_run.message,
        "remedy": no_run.remedy,
        "retry_at": no_run.retry_at and iso(no_run.retry_at),
        "run_id": no_run.run_id,
    }
