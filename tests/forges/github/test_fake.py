"""The fake is only worth something if its checks can fail, and its faults take hold."""

import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from darner.forges.webhooks import read_delivery
from darner.git.mirror import Mirror, NoAccess, Unavailable
from darner.git.transport import Remote
from tests.kit.forges import OWNER, Fault
from tests.kit.github import views
from tests.kit.github.openapi import Mismatch
from tests.kit.github.rest import dispatch, routes

REPO = "/api/v3/repos/acme/shop"


def send(scene, method, path, body=None, version="2022-11-28"):
    headers = {"Authorization": f"Bearer {scene.token_of().token}", "X-GitHub-Api-Version": version}
    return httpx.request(method, scene.hub.url + path, json=body, headers=headers)


@pytest.mark.parametrize(
    ("asked", "complaint"),
    [
        (("GET", f"{REPO}/pull"), "no route"),
        (("PUT", f"{REPO}/pulls"), "no route"),
        (("GET", f"{REPO}/pulls?limit=5"), "no parameter"),
        (("GET", f"{REPO}/pulls?state=merged"), "state"),
        (("GET", f"{REPO}/pulls", None, "2026-03-10"), "API version"),
        (("POST", f"{REPO}/pulls", {"title": "Fix", "head": "a"}), "base"),
        (("POST", f"{REPO}/labels", {"name": "a", "colour": "red"}), "does not know"),
        (("POST", "/api/graphql", {"query": "{ viewer { nickname } }"}), "nickname"),
        (("POST", "/api/graphql", {"query": "query($id: ID!) { node(id: $id) { id } }"}), "id"),
    ],
)
def test_a_request_that_github_does_not_describe_fails_the_test(scene, asked, complaint):
    send(scene, *asked)
    with pytest.raises(Mismatch, match=complaint):
        scene.finish()


def test_a_reply_that_github_does_not_describe_fails_the_test(scene, monkeypatch):
    monkeypatch.setattr(views, "thing", lambda it: {"id": str(it.id)})
    send(scene, "GET", REPO)
    with pytest.raises(Mismatch, match="integer"):
        scene.finish()


def test_a_route_that_github_does_not_have_fails_the_test(scene, monkeypatch):
    monkeypatch.setattr(routes, "ROUTES", invented := [])
    monkeypatch.setattr(dispatch, "ROUTES", invented)
    routes.route("GET", f"{routes.REPO}/wishes", "metadata=read")(lambda call: [])
    send(scene, "GET", f"{REPO}/wishes")
    with pytest.raises(Mismatch, match="has no GET"):
        scene.finish()


def test_git_needs_a_token_and_a_push_needs_write_access(scene, connect, tmp_path):
    scene.add_collaborator("reader", "read")
    mirror, remote = Mirror(tmp_path), connect(scene.token_of("reader")).remote()
    with pytest.raises(NoAccess):
        mirror.fetch(Remote(remote.url, "Basic eDp5"))
    mirror.fetch(remote)
    with pytest.raises(NoAccess):
        mirror.push(remote, scene.branches()["main"], "topic", None)


@pytest.mark.parametrize("fault", Fault)
def test_a_push_counts_as_one_write_and_can_fail(scene, forge, tmp_path, fault):
    # Large enough for git to send it in chunks.
    commit = scene.push("large", {"noise": os.urandom(1_200_000)})
    Mirror(tmp_path).fetch(forge.remote())
    scene.repo.git.git("branch", "-D", "large")
    scene.faults.fail_write(1, fault)
    with pytest.raises(Unavailable):
        Mirror(tmp_path).push(forge.remote(), commit, "darner/fix", None)
    assert ("darner/fix" in scene.branches()) == (fault is Fault.AFTER)
    assert scene.faults.writes == 1


def test_webhooks_arrive_signed_as_darner_reads_them(scene):
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.append(read_delivery("secret", self.headers, body))
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        scene.send_webhooks(f"http://127.0.0.1:{listener.server_port}/hook", "secret")
        issue, head = scene.open_issue("Totals are wrong"), scene.push("topic", {"a.txt": "a\n"})
        for number in (issue, pull := scene.open_pull("topic", "Add a")):
            scene.edit_comment(scene.comment(number, "Thanks"), "@darner fix")
            scene.label(number, "darner:fix")
            scene.edit_issue(number, "Retitled")
        scene.review(pull, "Nearly", "change_requested", [("a.txt", 1, "Why?")], by=OWNER)
        scene.set_status(head, "test", "success")
        scene.push("topic", {"a.txt": "b\n"})
        scene.merge(pull)
        scene.close(issue)
        scene.hub.webhooks.deliver(scene.hub.webhooks.delivered()[0])
        delivered = scene.hub.webhooks.delivered()
        listener.shutdown()
    assert {each.status for each in delivered} == {204}
    events = {each.headers["X-GitHub-Event"] for each in delivered}
    assert events == set(scene.app.events) - {"check_run", "deployment_status"}
    assert {each.repository_id for each in received} == {str(scene.repo.id)}
    assert len({each.id for each in received}) == len(received) - 1
