"""A project here, beside one on a fake Sentry."""

from sqlalchemy import select

from darner.issues.events.samples import latest_event
from darner.issues.state import set_status
from darner.records.statuses import IssueStatus
from darner.runs.considering import consider_issues
from darner.sources.sentry import connections
from darner.sources.sentry.polling import poll_sentry
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs
from tests.kit.instances import make_project


class Pair:
    def __init__(self, instance, there, name="shop"):
        self.instance, self.there, self.clock = instance, there, instance.now
        self.project = make_project(instance, name, enabled=True)

    def request(self, **options):
        url, token = self.there.page, self.there.token
        return {"project_id": self.project.id, "url": url, "token": token, **options}

    def connect(self, **options):
        """It polls once. What happens afterwards is new."""
        new = connections.NewSentryConnection(**self.request(**options))
        made = connections.connect(self.instance, new)
        self.poll(0)
        return made

    def disconnect(self):
        connection_id = self.status.id
        with self.instance.database.write() as connection:
            connections.disconnect(connection, self.project.id, connection_id, self.clock())

    def poll(self, after=301):
        self.clock.advance(after)
        for poll in poll_sentry(self.instance):
            poll.join()
        self.clock.advance(1)

    def seen_twice(self, *ids):
        """Connects, with these issues imported."""
        for id in ids or [1]:
            self.there.occur(id, times=2, ago=3600)
        self.connect()

    def set_status(self, status, id=1, environment="production"):
        issue_id = self.issue(id, environment).id
        with self.instance.database.write() as connection:
            set_status(connection, issue_id, IssueStatus(status), self.clock())
        self.clock.advance(1)

    @property
    def status(self):
        with self.instance.database.read() as connection:
            return connections.connections_of(connection, self.project.id, self.instance.url)[0]

    @property
    def issues(self):
        own = select(issues).filter_by(project_id=self.project.id, merged_into=None)
        with self.instance.database.read() as connection:
            return connection.execute(own).all()

    def issue(self, id=1, environment="production"):
        pages = [one for one in self.issues if one.url.rstrip("/").endswith(f"/issues/{id}")]
        [found] = [one for one in pages if one.environment == environment]
        return found

    def sample(self, id=1):
        issue_id = self.issue(id).id
        with self.instance.database.read() as connection:
            return latest_event(connection, issue_id)

    def runs(self):
        """Those that exist once new events have been considered."""
        consider_issues(self.instance)
        with self.instance.database.read() as connection:
            return connection.execute(select(runs)).all()
