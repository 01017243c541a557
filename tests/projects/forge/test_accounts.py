import pytest

from darner.forges.connections import GitHubApp
from darner.projects.forge.accounts import forge_of
from darner.projects.links import link_of
from darner.projects.secrets import redactor_for
from tests.kit.forges import new_scene, scene  # noqa: F401
from tests.kit.github.access import private_key
from tests.kit.instances import api, make_project, personal_token
from tests.kit.linked import blocker, linked_project

on_github = pytest.mark.parametrize("new_scene", ["github"], indirect=True)


def body_for(credential):
    forge = credential.kind.partition("_")[0]
    if isinstance(credential, GitHubApp):
        secret = {"app_id": credential.app_id, "private_key": credential.private_key}
    else:
        secret = {"token": credential.token}
    return {"forge": forge, "url": credential.url + "/", **secret}


def test_an_account_is_checked_stored_encrypted_and_hidden(instance, scene):  # noqa: F811
    project, body = make_project(instance), body_for(scene.connection)
    secret = body.get("token") or body["private_key"]
    redactor_for(instance, project.id)
    added = api(instance).post("/v1/forges", json=body).json()
    assert (added["login"], added["url"]) == (scene.darner, scene.connection.url)
    listed = api(instance).get("/v1/forges")
    assert [one["id"] for one in listed.json()["data"]] == [added["id"]]
    stored = b"".join(file.read_bytes() for file in instance.configuration.home.glob("darner.db*"))
    for value in (secret, added["webhook_secret"]):
        assert value[-40:-10] not in listed.text
        assert value.split("\n")[len(value) > 100].encode() not in stored
        assert redactor_for(instance, project.id).holds_secret(f"it said {value}")


def test_a_refused_credential_is_not_saved_or_repeated(instance, scene):  # noqa: F811
    body = body_for(scene.connection)
    body |= {"token": "not-a-token"} if "token" in body else {"private_key": private_key("other")}
    answer = api(instance).post("/v1/forges", json=body)
    assert (answer.status_code, "does not accept" in answer.text) == (400, True)
    assert api(instance).get("/v1/forges").json()["data"] == []


@on_github
def test_a_new_token_keeps_the_account_and_its_webhook_secret(any_instance, scene):  # noqa: F811
    first, second = (
        api(any_instance).post("/v1/forges", json=body_for(scene.token_of())).json() for _ in "12"
    )
    assert first == second
    assert first["login"] == "owner"


@pytest.mark.parametrize(
    "change",
    [
        {"token": None},
        {"app_id": "1"},
        {"token": None, "app_id": "1", "private_key": "key"},
        {"url": "127.0.0.1"},
        {"token": "two\nlines here"},
    ],
)
def test_a_malformed_account_is_refused(instance, change):
    body = {"forge": "gitea", "url": "http://127.0.0.1:9", "token": "made-up-token"} | change
    assert api(instance).post("/v1/forges", json=body).status_code == 400


def test_only_the_instances_owner_sees_or_changes_accounts(instance):
    owner = api(instance, personal_token(instance, make_project(instance)))
    body = {"forge": "gitea", "url": "http://127.0.0.1:9", "token": "made-up-token"}
    login = {"person": "owner", "url": body["url"], "login": "owner"}
    answers = [
        owner.get("/v1/forges"),
        owner.post("/v1/forges", json=body),
        owner.delete("/v1/forges/00000000-0000-0000-0000-000000000000"),
        owner.post("/v1/forge-apps", json={"url": body["url"]}),
        owner.get("/v1/forge-logins"),
        owner.put("/v1/forge-logins", json=login),
    ]
    assert {answer.status_code for answer in answers} == {403}


@on_github
def test_a_forge_is_shared_until_its_account_is_removed(any_instance, scene):  # noqa: F811
    project, client = linked_project(any_instance, scene), api(any_instance)

    def forge():
        with any_instance.database.read() as connection:
            link = link_of(connection, project.id)
        return forge_of(any_instance, link)

    assert forge() is forge() is not None
    [account] = client.get("/v1/forges").json()["data"]
    assert [one["name"] for one in account["projects"]] == ["shop"]
    assert client.delete(f"/v1/forges/{account['id']}").status_code == 204
    assert forge() is None
    assert blocker(any_instance, project).code == "forge_required"
    again = client.post("/v1/forges", json=body_for(scene.connection)).json()
    assert [one["name"] for one in again["unlinked_projects"]] == ["shop"]
