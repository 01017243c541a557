"""An instance of the service inside the test's process, with a clock that the test moves."""

import functools
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from sqlalchemy import insert, update
from starlette.testclient import TestClient

from darner.projects.configuration import Configuration
from darner.projects.instance import DATABASE_FILE, open_instance
from darner.projects.people.members import ensure_person
from darner.projects.people.tokens import issue_token
from darner.projects.projects import create_project
from darner.records.times import DAY
from darner.server.app import create_app
from darner.store.columns import new_id
from darner.store.database import Database
from darner.store.schema import migrate
from darner.store.tables.issues import issues
from darner.store.tables.projects import members, projects
from darner.store.tables.runs import runs
from tests.kit.postgres import running_postgres

NOON = 1_800_014_400.0


@dataclass
class Clock:
    time: float = NOON

    def __call__(self):
        return self.time

    def advance(self, seconds):
        self.time += seconds


@functools.cache
def _empty_sqlite():
    """Migrating takes longer than most tests do."""
    with tempfile.TemporaryDirectory() as folder:
        _migrated(f"sqlite:///{folder}/db")
        return Path(folder, "db").read_bytes()


@functools.cache
def _empty_postgres(server):
    return _migrated(server.new_database())


def _migrated(url):
    with closing(Database(url)) as database:
        migrate(database)
    return url


@contextmanager
def opened(home, cache, **configuration):
    if not (configuration.get("database_url") or home.exists()):
        home.mkdir(mode=0o700, parents=True)
        (home / DATABASE_FILE).touch(mode=0o600)
        (home / DATABASE_FILE).write_bytes(_empty_sqlite())
    settings = {"public_url": "http://127.0.0.1:8740", **configuration}
    instance = open_instance(Configuration(home=home, cache=cache, **settings), Clock())
    try:
        yield instance
    finally:
        instance.database.close()


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def instance(tmp_path, cache):
    """On SQLite. `instance.now.advance(seconds)` moves its clock."""
    with opened(tmp_path / "home", cache) as instance:
        yield instance


@pytest.fixture(params=["sqlite", "postgresql"])
def any_instance(request, tmp_path, cache):
    """Runs the test on each database."""
    server = request.getfixturevalue("postgres") if request.param == "postgresql" else None
    url = server and server.new_database(like=_empty_postgres(server))
    with opened(tmp_path / "home", cache, database_url=url) as instance:
        yield instance


def make_project(instance, name="shop", **settings):
    with instance.database.write() as connection:
        project = create_project(connection, name, instance.now())
        since = instance.now() - DAY if settings.get("enabled") else None
        chosen = update(projects).values(settings=settings, enabled_at=since)
        connection.execute(chosen.where(projects.c.id == project.id))
    return project


def make_issue(instance, project, **columns):
    """The id of an open production exception that has been seen twice."""
    row = {
        "id": new_id(),
        "project_id": project.id,
        "resource_id": project.resource_id,
        "environment": "production",
        "source": "runtime",
        "channel": "sdk",
        "exception": True,
        "public": False,
        "title": "KeyError: 'total'",
        "status": "open",
        "event_count": 2,
        "first_seen_at": instance.now(),
        "last_seen_at": instance.now(),
        **columns,
    }
    with instance.database.write() as connection:
        connection.execute(insert(issues).values(row))
    return row["id"]


def make_run(instance, project, issue_id=None, **columns):
    """The id of a queued run."""
    row = {
        "id": new_id(),
        "project_id": project.id,
        "issue_id": issue_id or make_issue(instance, project),
        "resource_id": project.resource_id,
        "status": "queued",
        "trigger": "event",
        "autonomy": "open_pr",
        "public": False,
        "created_at": instance.now(),
        "not_before": instance.now(),
        **columns,
    }
    with instance.database.write() as connection:
        connection.execute(insert(runs).values(row))
    return row["id"]


def personal_token(instance, project=None, role="owner", expires=True, **options):
    """Of a new member of the project, or with no project, of a new owner of the instance."""
    now = instance.now()
    with instance.database.write() as connection:
        person = ensure_person(connection, f"{role}-{new_id()[:8]}", now, operator=project is None)
        if project:
            membership = {"project_id": project.id, "person_id": person, "role": role}
            connection.execute(insert(members).values(membership))
        until = now + 365 * DAY if expires else None
        return issue_token(connection, "test", now, person_id=person, expires_at=until, **options)[
            1
        ]


def project_token(instance, project, **options):
    with instance.database.write() as connection:
        return issue_token(connection, "ci", instance.now(), project_id=project.id, **options)[1]


def api(instance, token=None):
    """An HTTP client of the whole server, by default as the instance's owner."""
    headers = {"Authorization": f"Bearer {token or personal_token(instance)}"}
    return TestClient(create_app(instance), headers=headers)
