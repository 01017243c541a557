"""A database that the code of schema 0001 wrote, opened by today's."""

import base64
import json
import threading
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import Boolean, LargeBinary, MetaData, insert, select

from darner.forges.connections import dump_connection
from darner.projects.configuration import Configuration
from darner.projects.instance import database_of
from darner.projects.people.tokens import PREFIX
from darner.projects.secrets import known_secrets
from darner.projects.vault import Vault
from darner.records.times import HOUR
from darner.runs.queue import claimed_runs
from darner.store.schema import alembic_config, is_current
from darner.worker.attempt import attempt
from tests.kit import till
from tests.kit.delivering import Shop, on_github
from tests.kit.forges import new_scene  # noqa: F401
from tests.kit.instances import api, opened
from tests.kit.working import FILES, role_of

SAMPLE = Path(__file__).with_name("samples") / "0001.json"
KEY = base64.b64encode(bytes(range(32)))


def sample_on(scene):
    """With the forge brought to where it stood: one pull request of darner's is open."""
    text = SAMPLE.read_text()
    rows = json.loads(text)["tables"]
    branch = json.loads(rows["pull_requests"][0]["opened"])["branch"]
    head = scene.push(branch, till.GOOD_PATCH, by=scene.darner)
    scene.open_pull(branch, "Count an item without a quantity once", by=scene.darner)
    # The fake numbers its repositories and installations in one series.
    _, _, repository, _, installation = rows["repository_links"][0]["identity"].split()
    for old, new in {
        f"installation {installation}": f"installation {scene.installation.id}",
        f"repository {repository}": f"repository {scene.repo.id}",
        f'"{repository}"': f'"{scene.repo.id}"',
        "<forge>": scene.connection.url.removeprefix("http://"),
        "<main>": scene.branches()["main"],
        "<head>": head,
        "<connection>": Vault(KEY).seal(dump_connection(scene.connection)),
    }.items():
        text = text.replace(old, new)
    return json.loads(text)


def load(connection, rows):
    """Gives the rows as the database then holds them."""
    command.upgrade(alembic_config(connection), rows.pop("alembic_version")[0]["version_num"])
    (old := MetaData()).reflect(connection)
    tables = [table for table in old.sorted_tables if table.name in rows]
    for table in tables:
        # The database numbers rows itself, so that its sequences follow.
        given = [c for c in table.c if not c.computed and c is not table.autoincrement_column]
        for row in rows[table.name]:
            connection.execute(insert(table).values({c: typed(c, row[c.name]) for c in given}))
    return {table: set(connection.execute(select(table))) for table in tables}


def typed(column, value):
    convert = {Boolean: bool, LargeBinary: bytes.fromhex}.get(type(column.type.as_generic()))
    return convert(value) if convert and value is not None else value


@on_github
@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_it_opens_whole_and_its_unfinished_runs_go_on_to_their_end(
    kind,
    new_scene,  # noqa: F811
    model,
    tmp_path,
    cache,
    request,
):
    scene = new_scene(FILES)
    sample = sample_on(scene)
    url = request.getfixturevalue("postgres").new_database() if kind == "postgresql" else None
    given = {"database_url": url, "secret_key": KEY.decode()}
    database = database_of(Configuration(home=tmp_path, cache=cache, **given))
    with closing(database), database.write() as connection:
        before = load(connection, sample["tables"])
        assert not is_current(connection)

    with opened(tmp_path, cache, **given) as instance:
        instance.now.advance(HOUR)
        with instance.database.read() as connection:
            assert {table: set(connection.execute(select(table))) for table in before} == before
            [(halfway, number, project_id)] = claimed_runs(connection)
        assert "open sesame" in known_secrets(instance, project_id)
        shop, runs = Shop.__new__(Shop), sample["runs"]
        shop.instance, shop.scene, shop.http = (
            instance,
            scene,
            api(instance, PREFIX + sample["token"]),
        )
        for issue in sample["tables"]["issues"]:
            assert shop.http.get(f"/v1/issues/{issue['id']}").json()["title"] == issue["title"]

        attempt(instance, halfway, number, threading.Event())
        assert {role_of(asked) for asked in model.requests} == {"reviewer"}
        shop.worked(runs["queued"])
        shop.approve(shop.run(runs["waiting"]))
        scene.merge(1)
        shop.hear()

        ended = {name: shop.run(run_id) for name, run_id in runs.items()}
        assert {name: (run["pull_request"] or {}).get("state") for name, run in ended.items()} == {
            "pull": "merged",
            "waiting": "open",
            "halfway": "open",
            "queued": "open",
        }
        assert ended["halfway"]["proof"]["status"] == "reproduced"
        assert len(scene.pulls()) == 4
