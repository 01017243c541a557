import inspect
import json
import sys
from types import CodeType

import pytest

from darner.projects.audit import DARNER, audit
from darner.projects.audit_log import actions_in
from darner.records.times import DAY
from darner.server import api as routes
from darner.server.modules import defined_in
from darner.server.web import pages
from tests.kit.instances import (
    api,
    make_issue,
    make_project,
    personal_token,
    project_token,
)
from tests.kit.linked import change_project
from tests.kit.repos import make_repo

# What these bring is data about the software, and nobody's change or decision.
REPORTS = {"/v1/deployments", "/v1/logs", "/v1/source-maps"}
# It only sends the browser to the forge. The way back records the change.
ONWARD = ["/account/attach"]


def names_in(code):
    inner = (names_in(one) for one in code.co_consts if isinstance(one, CodeType))
    return set(code.co_names).union(*inner)


def functions_named_by(function):
    """By their own names, or as members of a module or class of darner's that it names."""
    names = names_in(function.__code__)
    named = [function.__globals__.get(name, sys.modules.get(name)) for name in names]
    holders = [one for one in named if inspect.ismodule(one) or inspect.isclass(one)]
    named += [vars(holder).get(name) for holder in holders for name in names]
    named += [cell.cell_contents for cell in function.__closure__ or ()]
    found = [inspect.unwrap(one) for one in named if inspect.isfunction(one)]
    return {one for one in found if one.__module__.startswith("darner.")}


def can_audit(endpoint):
    seen, new = set(), {endpoint}
    while new:
        seen |= new
        new = set().union(*map(functions_named_by, new)) - seen
    return audit in seen


def routes_in(package, *names):
    return [route for name in names for one in defined_in(package, name) for route in one.routes]


def test_every_write_in_the_openapi_document_leads_to_the_audit_log(instance):
    endpoints = {one.name: one.endpoint for one in routes_in(routes, "router", "open_router")}
    silent = {
        path
        for path, operations in api(instance).get("/openapi.json").json()["paths"].items()
        for method, operation in operations.items()
        if method != "get" and not can_audit(endpoints[operation["operationId"]])
    }
    assert {path for path in silent if "/webhook" not in path} == REPORTS


def test_so_does_every_form_of_the_web_app():
    forms = [route for route in routes_in(pages, "router") if "POST" in route.methods]
    assert [route.path for route in forms if not can_audit(route.endpoint)] == ONWARD


class Owner:
    def __init__(self, instance):
        self.http = api(instance)
        self.id = self.http.post("/v1/projects", json={"name": "shop"}).json()["id"]

    def send(self, method, path, **body):
        answer = self.http.request(method, f"/v1{path}", json={"project_id": self.id, **body})
        return answer.raise_for_status().json()

    def remove(self, path):
        self.http.delete(f"/v1{path}", params={"project_id": self.id}).raise_for_status()

    def log(self, **query):
        """Oldest first."""
        page = self.http.get("/v1/audit", params={"limit": 100, **query}).raise_for_status()
        return page.json()["data"][::-1]

    def told(self, action):
        fields = ("action", "target", "before", "after")
        return [tuple(entry[name] for name in fields) for entry in self.log(action=action)]


@pytest.fixture
def owner(instance):
    return Owner(instance)


def test_a_save_records_what_differs_and_a_resend_or_refusal_records_nothing(owner):
    for _ in range(2):
        owner.send("PATCH", "/settings", patch_policy={"max_files": 5, "max_lines": 500})
    refused = {"project_id": owner.id, "allow_ungated_workflows": True}
    assert owner.http.patch("/v1/settings", json=refused).status_code == 403
    assert owner.told("settings") == [
        ("settings.change", None, {"patch_policy.max_files": 20}, {"patch_policy.max_files": 5})
    ]
    for change in ({"paused": True, "daily_cost_usd": 5}, {"paused": True}, {"paused": False}):
        owner.http.patch("/v1/controls", json=change).raise_for_status()
    own = [(one["action"], one["after"]) for one in owner.log() if not one["project_id"]]
    assert own == [
        ("instance.pause", None),
        ("budget.change", {"daily_cost_usd": 5}),
        ("instance.resume", None),
    ]


def test_entries_hold_no_secret_and_outlive_all_that_they_name(any_instance):
    owner = Owner(any_instance)
    invited = owner.send("PUT", "/members", name="ana", role="owner")
    code = invited["link"]["url"].partition("=")[2]
    signed_in = owner.http.post("/v1/sign-in", json={"code": code}).json()["token"]
    operator, owner.http = owner.http, api(any_instance, signed_in)
    token, key = owner.send("POST", "/tokens", name="ci"), owner.send("POST", "/keys")["key"]
    owner.send("PUT", "/secrets", values={"DB": "made-up-password"})
    resource = owner.send("PUT", "/resources", name="web")["id"]
    owner.send("PUT", "/resources", name="web", root="site")
    for path in ("/secrets/DB", f"/keys/{key}", f"/resources/{resource}"):
        owner.remove(path)
    owner.http = operator
    owner.send("PUT", "/members", name="ana", role="viewer")
    owner.remove(f"/members/{invited['id']}")
    owner.remove(f"/projects/{owner.id}")

    log = owner.log(project_id=owner.id)
    assert {entry["project_name"] for entry in log} == {"shop"}
    assert [(one["action"], one["target"]) for one in log if one["actor_name"] == "ana"] == [
        ("token.create", "ci"),
        ("key.add", key[:8]),
        ("secret.set", "DB"),
        ("resource.add", "web"),
        ("resource.change", "web"),
        ("secret.delete", "DB"),
        ("key.revoke", key[:8]),
        ("resource.remove", "web"),
    ]
    assert owner.told("member") == [
        ("member.add", "ana", None, {"role": "owner"}),
        ("member.change", "ana", {"role": "owner"}, {"role": "viewer"}),
        ("member.remove", "ana", {"role": "viewer"}, None),
    ]
    assert [one["target_id"] for one in owner.log(action="token.revoke")] == [token["id"]]
    assert (log[0]["action"], log[-1]["action"]) == ("project.create", "project.delete")
    everything = json.dumps(owner.log())
    assert not any(one in everything for one in (code, signed_in, token["token"], key, "made-up"))


def test_darner_records_what_it_takes_back_when_the_repository_changes(instance, owner, tmp_path):
    for name in ("first", "second"):
        change_project(instance, owner, settings={"autonomy": "merge"} if name == "second" else {})
        make_repo(tmp_path / name, {"app.py": ""})
        owner.send("PUT", "/git-connection", url=str(tmp_path / name))
    owner.remove("/git-connection")
    _, _, moved, reset, gone = owner.log()
    assert (moved["action"], gone["action"]) == ("repository.connect", "repository.disconnect")
    assert moved["before"] == {"url": str(tmp_path / "first")}
    assert (reset["actor_kind"], reset["after"]) == ("darner", {"autonomy": "open_pr"})


def test_decisions_about_issues_and_runs_name_the_person_or_the_token(instance):
    shop = make_project(instance, enabled=True)
    first, second = make_issue(instance, shop), make_issue(instance, shop)
    person, ci = api(instance), api(instance, project_token(instance, shop))
    run = person.post("/v1/runs", json={"project_id": shop.id, "issue_id": first}).json()["id"]
    for _ in range(2):
        person.post(f"/v1/runs/{run}/cancel").raise_for_status()
        ci.post(f"/v1/issues/{first}/merge", json={"duplicate_ids": [second]}).raise_for_status()
        ci.patch(f"/v1/issues/{first}", json={"status": "ignored"}).raise_for_status()
    log = person.get("/v1/audit").json()["data"][::-1]
    assert [(one["actor_kind"], one["action"], one["target_id"]) for one in log] == [
        ("person", "run.start", run),
        ("person", "run.cancel", run),
        ("token", "issue.merge", first),
        ("token", "issue.ignore", first),
    ]


def test_only_owners_read_it_and_only_their_projects_part(instance, owner):
    bank = make_project(instance, "bank")

    def status(token, **query):
        headers = {"Authorization": f"Bearer {token}"}
        return owner.http.get("/v1/audit", params=query, headers=headers).status_code

    reader = personal_token(instance, bank, read_only=True, expires=False)
    assert (status(reader, project_id=owner.id), status(reader)) == (404, 403)
    assert api(instance, reader).get(f"/v1/audit?project_id={bank.id}").json()["data"] == []
    for token in (personal_token(instance, bank, "maintainer"), project_token(instance, bank)):
        assert status(token, project_id=bank.id) == 403


def test_filters_combine_and_pages_continue(any_instance):
    owner = Owner(any_instance)
    any_instance.now.advance(2 * DAY)
    owner.send("PUT", "/secrets", values=dict.fromkeys("ABC", "made-up-password"))
    name = owner.http.get("/v1/me").json()["name"]
    assert [len(owner.log(**query)) for query in ({}, {"days": 1}, {"actor": name})] == [4, 3, 4]
    assert owner.log(action="sec") == owner.log(action="secret", actor="ana") == []
    page = owner.http.get("/v1/audit?action=secret&limit=2").json()
    rest = owner.log(action="secret", cursor=page["next_cursor"])
    assert [entry["target"] for entry in page["data"] + rest] == ["C", "B", "A"]


def test_each_action_of_the_log_is_offered_once_and_in_order(any_instance):
    ours, theirs = (make_project(any_instance, name).id for name in ("ours", "theirs"))
    done = {ours: ("token.revoke", "run.start", "token.revoke"), theirs: ("secret.set",)}
    with any_instance.database.write() as connection:
        for project_id, actions in done.items():
            for action in actions:
                audit(connection, DARNER, action, any_instance.now(), project_id=project_id)
        assert actions_in(connection, ours) == ["run.start", "token.revoke"]
        assert actions_in(connection, None) == ["run.start", "secret.set", "token.revoke"]
