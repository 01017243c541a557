import pytest
from sqlalchemy import select

from darner.projects.keys import keys_of
from darner.projects.mirrors import mirrored
from darner.projects.repositories import connect_repository
from darner.projects.secrets import set_secrets
from darner.records.refusals import Conflict
from darner.store.schema import all_tables
from tests.kit.instances import api, make_project, make_run, personal_token, project_token
from tests.kit.repos import make_repo


def everything(instance):
    with instance.database.read() as connection:
        return {
            name: connection.execute(select(t)).all() for name, t in all_tables().tables.items()
        }


def test_deleting_a_project_leaves_nothing_of_it_and_all_of_the_others(any_instance, tmp_path):
    instance, client = any_instance, api(any_instance)
    make_run(instance, make_project(instance, "bank"))
    before, shop = everything(instance), make_project(instance)
    make_run(instance, shop)
    set_secrets(instance, shop.id, {"WORDS": "open sesame"})
    link = connect_repository(instance, shop.id, str(make_repo(tmp_path / "shop", {"a": ""})))
    personal_token(instance, shop), project_token(instance, shop)
    member = {"project_id": shop.id, "name": "ana", "role": "viewer"}
    assert client.put("/v1/members", json=member).status_code == 200
    assert client.delete(f"/v1/projects/{shop.id}").status_code == 204
    assert everything(instance) | {"audit_entries": []} == before
    assert mirrored(instance, link) is None


def test_every_table_that_names_a_project_lets_go_of_it():
    kept = [
        name
        for name, table in all_tables().tables.items()
        if "project_id" in table.c and not any(k.ondelete == "CASCADE" for k in table.foreign_keys)
    ]
    assert sorted(kept) == ["audit_entries", "spending"]


def test_a_name_is_taken_once(any_instance):
    make_project(any_instance)
    with pytest.raises(Conflict):
        make_project(any_instance)


def test_a_dsn_keeps_the_folder_that_the_server_is_under(instance):
    shop = make_project(instance)
    with instance.database.read() as connection:
        [key] = keys_of(connection, shop.id, "https://errors.example/darner")
    assert key.dsn == f"https://{shop.key}@errors.example/darner/{shop.number}"
