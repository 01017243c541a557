"""A project on the till's repository, whose queued runs a test works off one by one."""

import json
import threading
import uuid
from dataclasses import replace

import pytest
from sqlalchemy import insert, select

from darner.errors.reading import events_in_text
from darner.issues.events.recording import record_event
from darner.projects.repositories import connect_repository
from darner.records.statuses import Channel
from darner.runs.queue import claim_runs, claimed_runs
from darner.store.tables.projects import instance_settings
from darner.store.tables.runs import runs
from darner.worker.attempt import attempt
from tests.kit import till
from tests.kit.instances import make_project, make_run
from tests.kit.model_server import model_server
from tests.kit.repos import make_repo

FILES = {**till.FILES, "darner.toml": f'setup = []\ntest = "{till.UNITTEST.test[0]}"\n'}


def role_of(request):
    tools = json.dumps(request["tools"])
    return "reviewer" if '"report"' in tools else "fixer" if '"edits"' in tools else "diagnoser"


def fix_the_till(request):
    calls = {
        "fixer": till.submit(till.TEST_EDIT, till.FIX_EDIT),
        "diagnoser": till.submit(),
        "reviewer": till.report(),
    }
    return {"tool_calls": [calls[role_of(request)]]}


@pytest.fixture
def model(monkeypatch):
    """On loopback, and darner's choice. Set its `answer` to change what it says."""
    with model_server(lambda request: server.answer(request)) as server:
        server.answer = fix_the_till
        monkeypatch.setenv("DARNER_MODEL_URL", server.url)
        yield server


def till_project(instance, folder, files=FILES, name="till", **settings):
    project = make_project(instance, name, enabled=True, **settings)
    make_repo(folder, files)
    connect_repository(instance, project.id, str(folder))
    return project


def till_issue(instance, project, text=till.TRACEBACK, public=False, **fields):
    event = replace(events_in_text(text)[-1], id=uuid.uuid4().hex, **fields)
    return record_event(
        instance, project.id, project.resource_id, event, Channel.SDK, public=public
    )


def till_run(instance, project, **columns):
    return make_run(instance, project, till_issue(instance, project), **columns)


def work(instance, stopping=None):
    """One attempt at each run that may go now."""
    claim_runs(instance)
    with instance.database.read() as connection:
        claims = claimed_runs(connection)
    for run_id, number, _ in claims:
        attempt(instance, run_id, number, stopping or threading.Event())


def row_of(instance, run_id):
    with instance.database.read() as connection:
        return connection.execute(select(runs).filter_by(id=run_id)).one()


def set_controls(instance, **values):
    with instance.database.write() as connection:
        connection.execute(instance_settings.delete().where(instance_settings.c.name.in_(values)))
        rows = [{"name": name, "value": value} for name, value in values.items()]
        connection.execute(insert(instance_settings), rows)
