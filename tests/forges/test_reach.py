import pytest

from darner.forges.people import id_behind
from darner.forges.reach import Listed, repositories_of
from tests.kit.forges import new_scene, scene  # noqa: F401
from tests.kit.github.visitors import Visitors

on_either = pytest.mark.parametrize("new_scene", ["gitea", "github"], indirect=True)


@on_either
def test_a_credential_lists_the_repositories_that_it_reaches(scene):  # noqa: F811
    connections = [scene.connection]
    if hasattr(scene, "hub"):
        Visitors(scene.hub)
        connections.append(scene.token_of())
    for connection in connections:
        assert Listed(scene.full_name, private=True) in repositories_of(connection)


@pytest.mark.parametrize("new_scene", ["gitea"], indirect=True)
def test_an_id_follows_its_person_through_a_rename_even_when_hidden(scene):  # noqa: F811
    def behind(login):
        return id_behind(scene.connection, scene.full_name, login)

    scene.add_collaborator("maiden", "read")
    hidden = {"login_name": "maiden", "visibility": "private"}
    own = str(scene.site.call("PATCH", "/admin/users/maiden", **hidden)["id"])
    assert behind("maiden") == own
    scene.site.call("POST", "/admin/users/maiden/rename", new_username="married")
    assert (behind("married"), behind("maiden"), behind("nobody")) == (own, None, None)
