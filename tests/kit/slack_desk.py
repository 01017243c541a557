"""A project with a channel of the fake workspace, and the worker's Slack jobs run by hand."""

import pytest
from sqlalchemy import select

from darner.issues.told import told_of
from darner.sources.slack.answering import answer_slack
from darner.sources.slack.sockets import LEASE_SECONDS, hold_slack_sockets
from darner.store.tables.issues import issues
from darner.store.tables.runs import runs
from tests.kit.instances import api, make_project
from tests.kit.service import eventually
from tests.kit.slack_workspace import APP_TOKEN, BOT_TOKEN, SIGNING_SECRET, fake_workspace, signed

WORKSPACES, CHANNELS = "/v1/slack/workspaces", "/v1/slack/channels"
SECRETS = {"events": {"signing_secret": SIGNING_SECRET}, "socket": {"app_token": APP_TOKEN}}


class Desk:
    def __init__(self, instance, slack, project, http=None):
        self.instance, self.slack, self.project = instance, slack, project
        self.http, self.threads = http or api(instance), []

    def connect(self, mode="events", **fields):
        body = {"url": self.slack.url, "bot_token": BOT_TOKEN, **SECRETS[mode], **fields}
        return self.http.post(WORKSPACES, json=body)

    def bind(self, channel="#bugs", **fields):
        body = {"project_id": self.project.id, "channel": channel, **fields}
        return self.http.post(CHANNELS, json=body)

    def listen(self):
        self.threads += hold_slack_sockets(self.instance)
        eventually(lambda: self.slack.sockets and self.workspace()["listening"], 20)

    def deliver(self, message):
        """By the socket if there is one. It returns once the delivery is acknowledged."""
        if self.slack.sockets:
            envelope = self.slack.push(message)
            eventually(lambda: envelope in self.slack.acknowledged, 20)
        else:
            delivery = signed(self.slack.event(message), self.instance.now())
            assert self.http.post("/webhooks/slack", **delivery).status_code == 200
        return message

    def mention(self, words, **fields):
        message = self.deliver(self.slack.mention(words, **fields))
        self.answer()
        return message

    def answer(self, after=0):
        self.instance.now.advance(after)
        answer_slack(self.instance)

    def workspace(self):
        return self.http.get(WORKSPACES).json()["data"][0]

    def channels(self):
        return self.http.get(CHANNELS, params={"project_id": self.project.id}).json()["data"]

    def runs(self):
        with self.instance.database.read() as connection:
            return connection.execute(select(runs).order_by("created_at")).all()

    def reports(self):
        with self.instance.database.read() as connection:
            found = [told_of(connection, one) for one in connection.scalars(select(issues.c.id))]
        return sorted(found, key=lambda told: told.key)

    def close(self):
        if self.threads:
            self.http.delete(f"{WORKSPACES}/{self.workspace()['id']}")
            self.instance.now.advance(LEASE_SECONDS)
            for socket in list(self.slack.sockets):
                socket.close()
            for thread in self.threads:
                thread.join()


@pytest.fixture
def workspace(monkeypatch):
    for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    with fake_workspace() as workspace:
        yield workspace


@pytest.fixture
def new_desk(instance, workspace):
    desks = []

    def make(mode="events", on=instance, project=None, **limits):
        """With no mode, nothing is connected yet."""
        desks.append(desk := Desk(on, workspace, project or make_project(on, enabled=True)))
        if mode:
            assert (desk.connect(mode).status_code, desk.bind(**limits).status_code) == (201, 201)
        if mode == "socket":
            desk.listen()
        return desk

    yield make
    for desk in desks:
        desk.close()


@pytest.fixture
def desk(new_desk):
    return new_desk()
