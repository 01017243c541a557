from dataclasses import replace

from darner.projects.capabilities import has_sandbox
from darner.runners import relay
from darner.runners.protocol import PROTOCOL, Hello
from darner.runs.sandboxes import sandbox_for
from tests.kit.instances import api, make_project, personal_token
from tests.kit.runners import add_runner


def test_only_the_instances_owner_adds_or_removes_one_and_in_person(instance):
    project, added = make_project(instance), add_runner(instance)
    others = personal_token(instance, project), personal_token(instance, expires=False)
    for client in (api(instance, token) for token in others):
        assert client.post("/v1/runners", json={"name": "two"}).status_code == 403
        assert client.delete(f"/v1/runners/{added['id']}").status_code == 403
        assert client.delete("/v1/runner-use").status_code == 403
    assert api(instance, others[0]).get("/v1/runners").status_code == 403


def test_the_token_is_shown_once_and_each_change_is_audited(any_instance):
    owner, added = api(any_instance), add_runner(any_instance)
    assert owner.post("/v1/runners", json={"name": "one"}).status_code == 409
    listed = owner.get("/v1/runners")
    assert [(one["name"], one["status"]) for one in listed.json()["data"]] == [("one", "offline")]
    assert owner.delete("/v1/runner-use").status_code == 409
    assert [owner.delete(f"/v1/runners/{added['id']}").status_code for _ in "12"] == [204, 404]
    assert owner.delete("/v1/runner-use").status_code == 204
    log = owner.get("/v1/audit", params={"action": "runner"})
    actions = [entry["action"] for entry in log.json()["data"]]
    assert actions == ["runner.turn_off", "runner.remove", "runner.add"]
    assert added["token"] not in listed.text + log.text


def test_nothing_runs_on_the_server_from_the_first_runner_until_they_are_turned_off(instance):
    project, owner = make_project(instance), api(instance)

    def sandbox():
        found = owner.get("/v1/capabilities", params={"project_id": project.id}).json()["data"]
        [message] = (one["message"] for one in found if one["name"] == "sandbox")
        used = sandbox_for(instance, project.id, needs_image=False).name
        return used, has_sandbox(instance), message

    local, none = sandbox(), ("runners", False, "No sandbox runner is available, so runs wait.")
    assert local == ("bubblewrap", True, "bubblewrap")
    added = add_runner(instance)
    assert sandbox() == none
    relay.join(instance, added["id"], Hello(PROTOCOL, "0" * 36, "1", "podman", 1, True))
    assert sandbox() == ("runners", True, "1 runner online")
    owner.delete(f"/v1/runners/{added['id']}")
    assert sandbox() == none
    owner.delete("/v1/runner-use")
    assert sandbox() == local


def test_the_operator_can_insist_on_runners(instance):
    insisting = instance.configuration.model_copy(update={"sandbox": "runners"})
    instance = replace(instance, configuration=insisting)
    assert sandbox_for(instance, make_project(instance).id, needs_image=False).name == "runners"
    assert not has_sandbox(instance)
    assert api(instance).delete("/v1/runner-use").status_code == 409
