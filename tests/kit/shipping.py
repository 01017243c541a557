"""A project whose fixes a person merges and deploys, on a clock that the forge shares."""

import time
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from sqlalchemy import insert

from darner.delivery.handover import carrying
from darner.delivery.lineage.holds import save_holds
from darner.delivery.lineage.waits import end_waits
from darner.delivery.watching.checking import watch_fixes
from darner.forges.github import credentials
from darner.projects.links import link_of
from darner.projects.mirrors import fetch_repository
from darner.records.lineage import SETTLING
from darner.records.storing import to_document
from darner.records.times import HOUR, MINUTE
from darner.runs.considering import consider_issues
from darner.store.tables.runs import run_results
from tests.kit import till
from tests.kit.delivering import Shop
from tests.kit.deploys import runs_of
from tests.kit.handovers import handover
from tests.kit.instances import api, project_token
from tests.kit.linked import poll
from tests.kit.working import FILES, till_issue, work


def cart_with(line):
    """A later fix, which only adds a line to the first one."""
    return {"till/cart.py": till.FIXED_CART.replace("def total", f"{line}\ndef total")}


class Shipper(Shop):
    """Its repository's first commit went live an hour before the test begins."""

    def __init__(self, instance, scene, deployed=True, **settings):
        super().__init__(instance, scene, **settings)
        token = project_token(instance, self.project, trusted_deploys=True)
        self.pipeline = api(instance, token)
        if deployed:
            self.deploy()
        self.wait(HOUR)

    def repository(self):
        with self.instance.database.read() as connection:
            return fetch_repository(self.instance, link_of(connection, self.project.id))

    def deploy(self, commit=None, files=True, by=None, **fields):
        """As `darner deploy report` would."""
        self.instance.now.advance(1)
        repository = self.repository()
        commit = commit or repository.tip("main")
        report = {"project_id": self.project.id, "commit": commit, **fields}
        report |= {"files": repository.tree(commit).id} if files else {}
        answer = (by or self.pipeline).post("/v1/deployments", json=report)
        assert answer.is_success, answer.text
        return answer.json()

    def wait(self, seconds=0):
        """Lets time pass, and does the periodic work that starts runs."""
        self.instance.now.advance(seconds)
        for job in (watch_fixes, end_waits, save_holds, consider_issues):
            job(self.instance)

    def crash(self, kind="KeyError", times=1, text=till.TRACEBACK, **fields):
        for _ in range(times):
            self.instance.now.advance(1)
            text = text.replace("KeyError", kind)
            issue_id = till_issue(self.instance, self.project, text, **fields)
        return issue_id

    def merge(self, run):
        self.scene.merge(run["pull_request"]["number"])
        return self.heard(run)

    def heard(self, run):
        poll(self.instance)
        self.follow()
        self.wait()
        return self.run(run["id"])

    def merged(self):
        """The first fix."""
        return self.merge(self.opened())

    def ship(self, run):
        """Merges it, deploys it alone, and lets that settle."""
        self.merge(run)
        self.deploy()
        self.wait()
        self.wait(SETTLING + MINUTE)
        return self.run(run["id"])

    def live(self):
        """The first fix."""
        return self.ship(self.opened())

    def issue(self, issue_id):
        return self.http.get(f"/v1/issues/{issue_id}").json()

    def last_run(self, issue_id):
        return self.run(runs_of(self.instance, issue_id=issue_id)[-1].id)

    def answer(self, issue_id, files=None):
        """Works off the issue's queued run, as if a model had written these files."""
        run = self.last_run(issue_id)
        assert run["status"] == "queued", self.issue(issue_id)["why_no_run"]
        repository = self.repository()
        base = repository.tip("main")
        files = files or {f"till/mend_{run['id'][:8]}.py": "MENDED = True\n"}
        result = to_document(handover(repository.tree(base), files, base).result)
        with self.instance.database.write() as connection:
            saved = {"run_id": run["id"], "result": result, "base_sha": base}
            connection.execute(insert(run_results).values(saved))
        return self.work_off(run["id"])

    def work_off(self, run_id):
        """A run may first give way to a revert."""
        for _ in range(3):
            work(self.instance)
        return self.run(run_id)

    def new_error(self, kind="TypeError", files=None, **fields):
        """The run of an error that is seen twice."""
        issue_id = self.crash(kind, times=2, **fields)
        self.wait()
        return self.answer(issue_id, files)

    def outcomes(self, **query):
        answer = self.http.get("/v1/stats", params={"project_id": self.project.id, **query})
        return answer.json()["outcomes"]


@pytest.fixture
def new_shipper(instance, new_scene, monkeypatch):
    # Looking for the commit that brought a bug would run a sandbox for each follow-up.
    monkeypatch.setattr(carrying, "find_first_bad_commit", AsyncMock(return_value=None))

    def make(private=True, on=instance, kind=Shipper, **options):
        scene = new_scene(FILES, private)
        on.now.time = float(int(time.time()))
        if hub := getattr(scene, "hub", None):
            monkeypatch.setattr(hub, "_clock", on.now)
            monkeypatch.setattr(credentials, "time", SimpleNamespace(time=on.now))
        return kind(on, scene, **options)

    return make


@pytest.fixture
def shipper(new_shipper):
    return new_shipper()
