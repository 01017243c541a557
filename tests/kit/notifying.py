"""A project's destinations, with the job that sends to them run by hand."""

import pytest

from darner.delivery.notifications.destinations import destinations_of
from darner.delivery.notifications.sending import send_notifications
from darner.issues.state import set_status
from darner.records.statuses import IssueStatus
from tests.kit.instances import api, make_issue
from tests.kit.receivers import receiving
from tests.kit.slack import fake_slack

PATH = "/v1/notification-destinations"


class Notifier:
    def __init__(self, instance, project, http=None):
        self.instance, self.project, self.http = instance, project, http or api(instance)

    def ask(self, url, kind="webhook", **fields):
        body = {"project_id": self.project.id, "kind": kind, "name": kind, "url": url, **fields}
        return self.http.post(PATH, json=body)

    def add(self, url, kind="webhook", **fields):
        answer = self.ask(url, kind, **fields)
        assert answer.status_code == 201, answer.text
        return answer.json()

    def test(self, added):
        return self.http.post(f"{PATH}/{added['id']}/test", json={"project_id": self.project.id})

    def state(self, name="webhook"):
        with self.instance.database.read() as connection:
            return next(d for d in destinations_of(connection, self.project.id) if d.name == name)

    def resolve(self, issue_id=None, **columns):
        issue_id = issue_id or make_issue(self.instance, self.project, **columns)
        with self.instance.database.write() as connection:
            set_status(connection, issue_id, IssueStatus.RESOLVED, self.instance.now())
        return issue_id

    def send(self, after=0):
        """Lets time pass, and takes every turn that is then due."""
        self.instance.now.advance(after)
        for _ in range(50):
            if not (threads := send_notifications(self.instance)):
                return
            for thread in threads:
                thread.join()
        raise AssertionError("the job never rests")


def told(receiver):
    """The type of each message, and the ids of its issues."""
    bodies = [request.json for request in receiver.requests]
    return [(one["type"], [issue["id"] for issue in one["data"]["issues"]]) for one in bodies]


@pytest.fixture
def hook():
    with receiving() as receiver:
        yield receiver


@pytest.fixture
def slack():
    with fake_slack() as receiver:
        yield receiver
