import hmac
import json

import pytest

from darner.projects.forge.accounts import all_accounts
from darner.projects.links import link_of
from tests.kit.instances import api
from tests.kit.linked import poll, runs_of, watched_project

pytestmark = pytest.mark.parametrize("new_scene", ["github"], indirect=True)


@pytest.fixture
def project(any_instance, scene):
    return watched_project(any_instance, scene)


@pytest.fixture
def send(any_instance, project):
    with any_instance.database.read() as connection:
        own_secret = any_instance.vault.open(all_accounts(connection)[0].sealed_webhook_secret)
        own_id = link_of(connection, project.id).repository_id
    client = api(any_instance, "none")

    def send(delivery="1", secret=own_secret, repository=own_id, padding=0):
        body = json.dumps({"repository": {"id": int(repository)}}).encode() + b" " * padding
        signature = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
        headers = {"X-Hub-Signature-256": signature, "X-GitHub-Delivery": delivery}
        return client.post("/webhooks/forge", content=body, headers=headers)

    return send


def test_only_a_new_signed_delivery_wakes_its_repositorys_poll(any_instance, scene, project, send):
    scene.comment(scene.open_issue("Wrong"), "@darner fix")
    assert send(secret="another").status_code == 401
    assert send(padding=3 * 2**20).status_code == 413
    assert send("2", repository=987654).status_code == 202
    assert poll(any_instance, after=0) == 0
    assert send(padding=2**20).json() == {"repeat": False}
    assert poll(any_instance, after=0) == 1
    assert send().json() == {"repeat": True}
    assert poll(any_instance, after=0) == 0
    assert [run.status for run in runs_of(any_instance, project)] == ["queued"]
    scene.hub.limits.exhaust()
    poll(any_instance)
    send("3")
    assert poll(any_instance, after=0) == 0
