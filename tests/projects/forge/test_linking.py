import pytest

from darner.forges.interface import AccessLost
from darner.projects.forge.accounts import add_account
from darner.projects.links import link_of
from darner.projects.mirrors import fetch_repository
from darner.projects.repositories import connect_repository
from darner.projects.settings import settings_of
from darner.records.refusals import Forbidden
from tests.kit.forges import FILES, new_scene, scene  # noqa: F401
from tests.kit.instances import make_project
from tests.kit.linked import blocker, change_project, linked_project, url_of

on_github = pytest.mark.parametrize("new_scene", ["github"], indirect=True)
POWERS = {"enabled": True, "allow_ungated_workflows": True}


def link(instance, project):
    with instance.database.read() as connection:
        return link_of(connection, project.id)


def keeps_powers(instance, project):
    with instance.database.read() as connection:
        return settings_of(connection, project.id).allow_ungated_workflows


def test_a_private_repository_is_fetched_through_the_account(instance, scene):  # noqa: F811
    project = make_project(instance, enabled=True)
    add_account(instance, scene.connection)
    made = connect_repository(instance, project.id, url_of(scene).replace("shop", "SHOP"))
    assert (made.full_name, made.production_branch) == (scene.full_name, "main")
    head = scene.push("main", {"new.txt": "new"})
    assert fetch_repository(instance, made).tip("main") == head
    assert blocker(instance, project) is None


def test_lost_access_is_a_blocker_with_a_remedy(instance, scene):  # noqa: F811
    project = linked_project(instance, scene)
    scene.revoke()
    with pytest.raises(AccessLost) as refusal:
        fetch_repository(instance, link(instance, project))
    assert blocker(instance, project).code == "access_lost"
    assert refusal.value.remedy in blocker(instance, project).message


@on_github
def test_a_missing_permission_is_a_blocker_until_it_is_granted(instance, scene):  # noqa: F811
    del scene.installation.permissions["checks"]
    project = linked_project(instance, scene)
    assert blocker(instance, project).code == "permission_missing"
    assert "checks: read" in blocker(instance, project).message
    scene.installation.permissions["checks"] = "read"
    fetch_repository(instance, link(instance, project))
    assert blocker(instance, project) is None


@on_github
def test_a_rename_keeps_the_binding_and_the_root(instance, scene):  # noqa: F811
    project = linked_project(instance, scene)
    scene.push("live", {"web/app.py": ""})
    before = connect_repository(instance, project.id, url_of(scene), branch="live", root="web")
    change_project(instance, project, settings=POWERS)
    scene.repo.former_names.append(scene.full_name)
    scene.repo.name = "store"
    after = connect_repository(instance, project.id, f"{scene.hub.url}/acme/store")
    assert (after.id, after.full_name) == (before.id, "acme/store")
    assert keeps_powers(instance, project)
    assert blocker(instance, project) is None


def reinstall(scene):  # noqa: F811
    scene.hub.installations.clear()
    scene.hub.install(scene.app, scene.repo)


def replace_repository(scene):  # noqa: F811
    scene.repo.name = "old"
    scene.installation.repos.append(scene.hub.add_repo(scene.repo.owner, "shop", FILES))
    scene.hub.grants.clear()


@on_github
@pytest.mark.parametrize("change", [reinstall, replace_repository])
def test_another_repository_or_installation_ends_the_binding(instance, scene, change):  # noqa: F811
    project = linked_project(instance, scene)
    change_project(instance, project, settings=POWERS)
    change(scene)
    with pytest.raises(AccessLost):
        fetch_repository(instance, link(instance, project))
    assert blocker(instance, project).stops_runs
    with pytest.raises(Forbidden):
        connect_repository(instance, project.id, url_of(scene), as_server=False)
    connect_repository(instance, project.id, url_of(scene))
    assert blocker(instance, project).code == "repository_changed"
    assert not keeps_powers(instance, project)


@on_github
def test_a_repository_connected_before_its_forge_stays_on(any_instance, scene):  # noqa: F811
    project, token = make_project(any_instance, enabled=True), scene.token_of().token
    before = connect_repository(any_instance, project.id, url_of(scene), token=token)
    add_account(any_instance, scene.connection)
    assert blocker(any_instance, project).code == "forge_required"
    after = connect_repository(any_instance, project.id, url_of(scene))
    assert (after.id, after.sealed_login) == (before.id, None)
    assert blocker(any_instance, project) is None


@on_github
def test_a_projects_owner_keeps_a_link_and_makes_none(instance, scene):  # noqa: F811
    linked, other = linked_project(instance, scene), make_project(instance, "other")
    with pytest.raises(Forbidden):
        connect_repository(instance, other.id, url_of(scene), as_server=False)
    token = scene.token_of().token
    own = connect_repository(instance, other.id, url_of(scene), token=token, as_server=False)
    assert own.forge_account_id is None
    scene.push("live", {"new.txt": ""})
    kept = connect_repository(instance, linked.id, url_of(scene), branch="live", as_server=False)
    assert (kept.production_branch, bool(kept.forge_account_id)) == ("live", True)


@on_github
def test_of_several_accounts_the_one_that_may_write_is_taken(instance, new_scene):  # noqa: F811
    public, project = new_scene(private=False), make_project(instance)
    add_account(instance, public.token_of("reader"))
    instance.now.advance(1)
    app = add_account(instance, public.connection)
    assert connect_repository(instance, project.id, url_of(public)).forge_account_id == app.id
