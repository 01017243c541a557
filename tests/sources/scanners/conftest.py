import logging

import pytest
from sqlalchemy import select

from darner.projects.access import Caller, Role
from darner.sources.scanners.aikido.connections import NewAikidoConnection, connect, connections_of
from darner.sources.scanners.sarif.uploading import upload_sarif
from darner.sources.scanners.sarif.views import UploadOptions
from darner.store.tables.audit import audit_entries
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs
from tests.kit.aikido import aikido  # noqa: F401
from tests.kit.forges import new_scene  # noqa: F401
from tests.kit.repos import commit, git
from tests.kit.terminal import terminal  # noqa: F401
from tests.kit.working import till_project

OPERATOR = Caller("token", "owner", "person", {}, operator=True, expires=True)


class Scanned:
    """A project on a repository in a folder, with no forge."""

    def __init__(self, instance, folder, name="till"):
        self.instance, self.folder = instance, folder
        self.project = till_project(instance, folder, name=name)
        self.head = git(folder, "rev-parse", "HEAD").strip()
        self.ci = Caller("token", "ci", None, {self.project.id: Role.MAINTAINER})

    def push(self, files):
        self.head = commit(self.folder, files)
        return self.head

    def upload(self, content, by=None, **options):
        self.instance.now.advance(1)
        given = UploadOptions(project_id=self.project.id, **{"commit": self.head, **options})
        return upload_sarif(self.instance, by or self.ci, given, content)

    def connect(self, fake, by=OPERATOR, **fields):
        fake.now = self.instance.now
        new = NewAikidoConnection(**fake.connecting(self.project, **fields))
        return connect(self.instance, by, new)

    @property
    def connection(self):
        with self.instance.database.read() as connection:
            return connections_of(connection, self.project.id, self.instance.url)[0]

    def _rows(self, table, order):
        with self.instance.database.read() as connection:
            own = select(table).filter_by(project_id=self.project.id)
            return connection.execute(own.order_by(order)).all()

    issues = property(lambda self: self._rows(issues, "first_seen_at"))
    runs = property(lambda self: self._rows(runs, "created_at"))
    audited = property(lambda self: self._rows(audit_entries, "at"))


@pytest.fixture
def operator():
    return OPERATOR


@pytest.fixture
def new_scanned(tmp_path):
    return lambda instance, name="till": Scanned(instance, tmp_path / name, name)


@pytest.fixture
def scanned(instance, new_scanned):
    return new_scanned(instance)


@pytest.fixture(autouse=True)
def _as_the_server_logs(caplog):
    caplog.set_level(logging.INFO, "darner")
