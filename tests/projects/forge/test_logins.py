import pytest
from sqlalchemy import select

from darner.projects.forge.logins import CHECKS_AN_HOUR
from darner.records.times import HOUR
from darner.store.tables.projects import people
from tests.kit.forges import new_scene, scene  # noqa: F401
from tests.kit.github.messages import Answer
from tests.kit.instances import api, personal_token
from tests.kit.linked import linked_project

on_github = pytest.mark.parametrize("new_scene", ["github"], indirect=True)


class Owner:
    """Of a linked project, and not of the instance."""

    def __init__(self, instance, scene):  # noqa: F811
        self.project, self._url = linked_project(instance, scene), scene.connection.url
        self._own = api(instance, personal_token(instance, self.project))
        with instance.database.read() as connection:
            self.name = connection.scalar(select(people.c.name))
        self.operator = api(instance)

    def is_known_as(self, login):
        change = {"person": self.name, "url": self._url, "login": login}
        self.operator.put("/v1/forge-logins", json=change).raise_for_status()

    def allow(self, allowed=True):
        change = {"project_id": self.project.id, "allow_ungated_workflows": allowed}
        return self._own.patch("/v1/settings", json=change)


def test_only_an_owner_who_can_push_allows_ungated_workflows(instance, scene):  # noqa: F811
    owner = Owner(instance, scene)
    unknown = owner.allow()
    assert (unknown.status_code, unknown.json()["code"]) == (403, "person_required")
    assert f"darner forge login {owner.name} LOGIN" in unknown.json()["remedy"]
    scene.add_collaborator("ada", "read")
    owner.is_known_as("ada")
    assert "can't push" in owner.allow().json()["message"]
    scene.add_collaborator("ada", "write")
    assert owner.allow().json()["allow_ungated_workflows"] is True
    owner.is_known_as(None)
    assert [owner.allow(value).status_code for value in (True, False, True)] == [200, 200, 403]


@on_github
def test_an_owner_cannot_borrow_the_forge_login_of_someone_they_invite(instance, scene):  # noqa: F811
    owner = Owner(instance, scene)
    owner.is_known_as("owner")
    member = {"project_id": owner.project.id, "name": owner.name, "role": "owner"}
    other = api(instance, personal_token(instance, owner.project))
    code = other.put("/v1/members", json=member).json()["link"]["url"].partition("=")[2]
    borrowed = api(instance, other.post("/v1/sign-in", json={"code": code}).json()["token"])
    change = {"project_id": owner.project.id, "allow_ungated_workflows": True}
    refusal = borrowed.patch("/v1/settings", json=change).json()
    assert refusal["code"] == "person_required"
    assert f"darner member link {owner.name}" in refusal["remedy"]
    assert owner.allow().status_code == 200


@on_github
def test_an_outage_and_too_many_checks_say_when_to_try_again(any_instance, scene):  # noqa: F811
    owner = Owner(any_instance, scene)
    owner.is_known_as("owner")
    scene.hub.intercept = lambda _: Answer(502, {})
    answers = [owner.allow() for _ in range(CHECKS_AN_HOUR + 1)]
    found = {(answer.status_code, answer.headers["retry-after"]) for answer in answers}
    assert (found, answers[-1].status_code) == ({(503, "30"), (429, "3600")}, 429)
    scene.hub.intercept = lambda _: None
    any_instance.now.advance(HOUR)
    assert owner.allow().status_code == 200


@on_github
def test_without_a_forge_nobody_is_known_to_push(instance, scene):  # noqa: F811
    owner = Owner(instance, scene)
    owner.is_known_as("owner")
    [account] = owner.operator.get("/v1/forges").json()["data"]
    owner.operator.delete(f"/v1/forges/{account['id']}")
    assert "darner forge add" in owner.allow().json()["remedy"]
