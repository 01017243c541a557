import ast
import re
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import pytest
from pydantic import SecretStr
from sqlalchemy import select, update

import darner
from darner.projects.instance import (
    KEY_FILE,
    NEXT_KEY_FILE,
    alone_in,
    open_instance,
    save_key_check,
)
from darner.projects.secrets import known_secrets, set_secrets
from darner.projects.upkeep import rotation
from darner.projects.upkeep.rotation import rotate
from darner.projects.vault import Vault, new_key
from darner.records.problem import Problem
from darner.records.refusals import Unavailable
from darner.store.schema import all_tables
from darner.store.sealed import sealed_columns
from darner.store.tables.projects import secrets
from tests.kit.filling import fill_every_table
from tests.kit.instances import make_project

# Where a sealed value goes when it is not written straight to a `sealed_` column, and how often.
BY_HAND = {
    "issues/events/source_maps.py": 1,  # source_maps.sealed_body
    "projects/forge/accounts.py": 2,  # forge_accounts' two columns
    "projects/instance.py": 2,  # The key check.
    "projects/repositories.py": 1,  # repository_links.sealed_login
    "projects/upkeep/rotation.py": 1,
    "server/web/cookies.py": 1,  # The browser alone holds it.
}


def stored_tokens(instance):
    """Whatever looks sealed, in any column and at any depth of JSON."""
    tables = all_tables().sorted_tables
    with instance.database.read() as connection:
        values = [repr(row) for table in tables for row in connection.execute(select(table))]
    instance.database.close()
    return re.findall(r"gAAAAA[\w=-]+", " ".join(values))


def reopened(configuration):
    instance = open_instance(configuration)
    instance.database.close()
    return instance


def test_every_stored_value_opens_under_the_new_key_alone(any_instance):
    old = any_instance
    fill_every_table(old)
    before = sorted(map(old.vault.open, stored_tokens(old)))
    assert rotate(old.configuration).values == len(sealed_columns()) == len(before) - 1
    new = reopened(old.configuration)
    assert sorted(map(new.vault.open, stored_tokens(new))) == before
    for token in stored_tokens(new):
        with pytest.raises(Problem):
            old.vault.open(token)
    home = old.configuration.home
    assert (home / KEY_FILE).stat().st_mode & 0o777 == 0o600
    assert not (home / NEXT_KEY_FILE).exists()


def test_nothing_is_sealed_into_a_place_that_rotation_does_not_know():
    """Put a new value in a `sealed_` column or in a credential, and never inside JSON."""
    root, known, found = Path(darner.__file__).parent, {c.name for c in sealed_columns()}, {}
    for file in root.rglob("*.py"):
        if ".seal" in (source := file.read_text()):
            tree = ast.parse(source)
            placed = [value for name, value in named_values(tree) if name in known]
            if others := seals_in(tree) - set().union(*map(seals_in, placed)):
                found[file.relative_to(root).as_posix()] = len(others)
    assert found == BY_HAND


def seals_in(tree):
    return {node for node in ast.walk(tree) if getattr(node, "attr", None) == "seal"}


def named_values(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword):
            yield node.arg, node.value
        elif isinstance(node, ast.Dict):
            yield from zip([getattr(k, "value", 0) for k in node.keys], node.values, strict=True)


@pytest.fixture
def holding(instance):
    """An instance with one secret, and a check that it still opens."""
    project = make_project(instance)
    set_secrets(instance, project.id, {"WORDS": "open sesame"})

    def opens(configuration=instance.configuration):
        return "open sesame" in known_secrets(reopened(configuration), project.id)

    return opens


@pytest.mark.parametrize("step", ["save_key", "rewrite_sealed", "save_key_check", "the commit"])
def test_a_crash_after_any_step_loses_nothing_even_twice(instance, holding, monkeypatch, step):
    name, calls = "fitting_key" if step == "the commit" else step, []
    real = getattr(rotation, name)

    def crash(*arguments):
        calls.append(step)
        if step != "the commit":
            real(*arguments)
        elif len(calls) % 3:
            return real(*arguments)
        raise KeyboardInterrupt

    file = instance.configuration.home / KEY_FILE
    before = file.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(rotation, name, crash)
        for _ in range(2):
            with pytest.raises(KeyboardInterrupt):
                rotate(instance.configuration)
    assert holding()
    assert (file.read_bytes() != before) == (step == "the commit")
    assert rotate(instance.configuration).values == 1 and holding()


def test_a_key_from_the_environment_needs_its_successor_from_there_too(instance, holding):
    file, key = instance.configuration.home / KEY_FILE, SecretStr(new_key().decode())
    old = instance.configuration.model_copy(update={"secret_key": SecretStr(file.read_text())})
    file.unlink()
    with pytest.raises(Problem, match="DARNER_NEW_SECRET_KEY"):
        rotate(old)
    with pytest.raises(Problem, match="not 32 bytes"):
        rotate(old.model_copy(update={"new_secret_key": SecretStr("short")}))
    both = old.model_copy(update={"new_secret_key": key})
    assert [rotate(both), rotate(both)] == [(1, None), (0, None)]
    assert holding(old.model_copy(update={"secret_key": key})) and not file.exists()
    with pytest.raises(Problem, match="not the one"):
        holding(old)


def test_a_damaged_value_is_named_and_nothing_changes(instance):
    fill_every_table(instance)
    with instance.database.write() as connection:
        connection.execute(update(secrets).values(sealed_value=Vault(new_key()).seal("")))
    before = stored_tokens(instance)
    with pytest.raises(Problem, match=r"secrets\.sealed_value is damaged"):
        rotate(instance.configuration)
    assert stored_tokens(reopened(instance.configuration)) == before


def test_it_refuses_beside_a_server(any_instance):
    with alone_in(any_instance.configuration.home), pytest.raises(Problem, match="already serves"):
        rotate(any_instance.configuration)
    if not any_instance.database.is_sqlite:
        # The fixture's connections stand for a worker on another machine.
        with pytest.raises(Problem, match="Another darner is using"):
            rotate(any_instance.configuration)


@pytest.mark.parametrize("any_instance", ["postgresql"], indirect=True)
@pytest.mark.parametrize("wakes", ["during", "after"])
def test_a_server_that_had_no_connection_cannot_go_on_with_the_old_key(
    any_instance, monkeypatch, wakes
):
    idle, project = any_instance, make_project(any_instance)
    set_secrets(idle, project.id, {"WORDS": "open sesame"})
    idle.database.close()  # As a restart of PostgreSQL leaves it.
    write, writes = partial(set_secrets, idle, project.id, {"WORDS": "too late now"}), []
    with ThreadPoolExecutor(1) as pool:

        def commit_late(connection, vault):
            save_key_check(connection, vault)
            if wakes == "during":
                writes.append(pool.submit(write))
                wait(writes, timeout=0.3)

        monkeypatch.setattr(rotation, "save_key_check", commit_late)
        rotate(idle.configuration)
        refusal = (writes[0] if writes else pool.submit(write)).exception()
    new = reopened(idle.configuration)
    assert "open sesame" in known_secrets(new, project.id)
    new.database.close()
    assert isinstance(refusal, Unavailable) and "key was changed" in refusal.cause
    with pytest.raises(Unavailable, match="key was changed"), idle.database.read():
        pass
