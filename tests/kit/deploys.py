"""A project linked to a real repository, with ways to report its deploys and its errors."""

from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import select, update

from darner.issues.deploys.attribution import source_of
from darner.issues.deploys.deployment_views import deployment_view
from darner.issues.deploys.reports import Report, record_report
from darner.issues.events.recording import record_event
from darner.projects.access import Caller, Role
from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.mirrors import fetch_repository
from darner.projects.projects import NewProject
from darner.projects.repositories import connect_repository
from darner.records.deployment import Deployment, DeploymentStatus, Verification
from darner.records.event import Event, Frame, Raised
from darner.records.statuses import Channel
from darner.store.tables.runs import runs
from tests.kit.instances import make_project
from tests.kit.repos import git, make_repo


def crash(instance, project, name="total", public=False, **fields):
    """Records one event, and gives its issue's id."""
    raised = Raised("KeyError", name, (Frame("shop/cart.py", 3, f"read_{name}"),))
    event = Event((raised,), **fields)
    return record_event(
        instance, project.id, project.resource_id, event, Channel.SDK, public=public
    )


def runs_of(instance, **columns):
    with instance.database.read() as connection:
        return connection.execute(select(runs).filter_by(**columns).order_by("created_at")).all()


def end_runs(instance, **columns):
    """Ends every queued run, as the worker would."""
    now = instance.now()
    ending = {"status": "completed", "started_at": now, "finished_at": now, **columns}
    with instance.database.write() as connection:
        connection.execute(update(runs).filter_by(status="queued").values(ending))


@dataclass
class Shop:
    instance: Instance
    project: NewProject
    folder: Path

    @property
    def head(self):
        return git(self.folder, "rev-parse", "HEAD").strip()

    def tree(self, root=""):
        return git(self.folder, "rev-parse", f"HEAD:{root}").strip()

    def connect(self, **options):
        connect_repository(self.instance, self.project.id, str(self.folder), **options)

    def report(self, trusted=False, **fields):
        caller = Caller(
            "id", "ci", None, {self.project.id: Role.MAINTAINER}, trusted_deploys=trusted
        )
        report = Report(project_id=self.project.id, **{"commit": self.head, **fields})
        return self.view(record_report(self.instance, caller, report))

    def view(self, deployment_id):
        reader = Caller("id", "ci", None, {self.project.id: Role.VIEWER})
        return deployment_view(self.instance, reader, deployment_id)

    def crash(self, **fields):
        return crash(self.instance, self.project, **fields)

    def source(self, issue_id, waited=0):
        with self.instance.database.read() as connection:
            link = link_of(connection, self.project.id)
        repository = fetch_repository(self.instance, link)
        return source_of(self.instance, issue_id, link, repository, self.instance.now() - waited)


def make_shop(instance, folder, connected=True):
    make_repo(folder, {"api/app.py": "one\n", "web/app.js": "one\n"})
    shop = Shop(instance, make_project(instance, enabled=True), folder)
    if connected:
        shop.connect()
    return shop


def deployment(commit, at, **fields):
    """One whose files were matched in the repository of the link "link"."""
    live = Deployment(
        id=f"{commit}@{at}",
        project_id="project",
        resource_id="api",
        environment="production",
        status=DeploymentStatus.LIVE,
        reported_by="ci",
        started_at=at,
        finished_at=at,
        commit_sha=commit,
        verification=Verification.FILES,
        link_id="link",
    )
    return replace(live, **fields)
