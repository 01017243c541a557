"""A project on a forge's copy of the till, with the worker's jobs run by hand."""

import pytest
from sqlalchemy import insert, select

from darner.delivery.pulls.following import follow_pull_requests
from darner.delivery.pulls.rows import CI_DELAY
from darner.errors.stored import encode_event
from darner.issues.events.samples import latest_event
from darner.projects.forge.logins import record_login
from darner.projects.links import link_of
from darner.projects.mirrors import fetch_repository
from darner.projects.settings import settings_of
from darner.records.storing import to_document
from darner.runs.brief import Brief, save_brief
from darner.runs.views.detail import run_detail
from darner.store.tables.projects import people
from darner.store.tables.runs import run_results, runs
from tests.kit import till
from tests.kit.forges import OWNER
from tests.kit.handovers import handover
from tests.kit.instances import api, make_run
from tests.kit.linked import change_project, poll, watched_project
from tests.kit.working import FILES, till_issue, work

on_github = pytest.mark.parametrize("new_scene", ["github"], indirect=True)


class Shop:
    """`http` is the instance's owner, who is also the repository's."""

    def __init__(self, instance, scene, name="till", **settings):
        self.instance, self.scene = instance, scene
        self.project = watched_project(instance, scene, name, **settings)
        self.http = api(instance)
        self.record_logins()

    def record_logins(self):
        """Everyone is the repository's owner."""
        with self.instance.database.write() as connection:
            for person in connection.scalars(select(people.c.name)).all():
                record_login(connection, person, self.scene.connection.url, OWNER)

    def queued(self, issue_id=None, **columns):
        issue_id = issue_id or till_issue(self.instance, self.project)
        return make_run(self.instance, self.project, issue_id, **columns)

    def fixed(self, files=till.GOOD_PATCH, issue_id=None, **changes):
        """A queued run that has its proven, reviewed fix, so no model or sandbox is needed."""
        run_id = self.queued(issue_id)
        with self.instance.database.read() as connection:
            link = link_of(connection, self.project.id)
            issue_id = connection.scalar(select(runs.c.issue_id).filter_by(id=run_id))
            event = encode_event(latest_event(connection, issue_id))
        repository = fetch_repository(self.instance, link)
        base = repository.tip("main")
        result = handover(repository.tree(base), files, base, **changes).result
        with self.instance.database.write() as connection:
            brief = Brief(event, repository=link.identity, base=base, deployed=base)
            save_brief(connection, run_id, brief)
            saved = {"run_id": run_id, "result": to_document(result), "base_sha": base}
            connection.execute(insert(run_results).values(saved))
        return run_id

    def other_issue(self, name):
        return till_issue(self.instance, self.project, till.TRACEBACK.replace("KeyError", name))

    def run(self, run_id):
        return run_detail(self.instance, run_id)

    def worked(self, run_id):
        work(self.instance)
        return self.run(run_id)

    def opened(self, **options):
        run = self.worked(self.fixed(**options))
        assert run["status"] == "pr_open", run["skip"] or run["failure"]
        return run

    def follow(self, after=0):
        """Lets time pass, and makes every check that is then due. Gives their count."""
        self.instance.now.advance(after)
        count = 0
        while threads := follow_pull_requests(self.instance):
            count += len(threads)
            assert count < 50
            for thread in threads:
                thread.join()
        return count

    def hear(self):
        """The poll, and whatever comes of it."""
        poll(self.instance)
        self.follow()
        self.follow(CI_DELAY)

    def set(self, **values):
        with self.instance.database.read() as connection:
            saved = settings_of(connection, self.project.id).model_dump(mode="json")
        change_project(self.instance, self.project, settings=saved | values)

    def post(self, run, verb, **body):
        return self.http.post(f"/v1/runs/{run['id']}/{verb}", json=body)

    def approve(self, run):
        answer = self.post(run, "approve", diff_sha256=run["diff_sha256"])
        assert answer.status_code == 202, answer.text
        return self.worked(run["id"])

    def listed(self, path="runs", **query):
        answer = self.http.get(f"/v1/{path}", params={"project_id": self.project.id, **query})
        assert answer.status_code == 200, answer.text
        return answer.json()["data"]

    def said(self, number=1):
        """darner's comments."""
        return [c.text for c in self.scene.comments(number) if c.author == self.scene.darner]


@pytest.fixture
def new_shop(instance, new_scene):
    def make(files=(), private=True, on=instance, **settings):
        return Shop(on, new_scene(FILES | dict(files), private), **settings)

    return make


@pytest.fixture
def shop(new_shop):
    return new_shop()


def code_of(answer):
    return answer.status_code, answer.json()["code"]
