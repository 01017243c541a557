import pytest
from pydantic import SecretStr
from sqlalchemy import delete, inspect, text

from darner.projects.instance import DATABASE_FILE, alone_in, database_of
from darner.projects.upkeep.moving import move_to_postgresql
from darner.records.problem import Problem
from darner.store import copying
from darner.store.tables.projects import projects
from tests.kit.events import counts, envelope, sentry_event
from tests.kit.filling import every_row, fill_every_table
from tests.kit.instances import api, make_project, opened


@pytest.fixture
def target(instance, postgres):
    url = SecretStr(postgres.new_database())
    return instance.configuration.model_copy(update={"database_url": url})


def served(target):
    return opened(target.home, target.cache, database_url=target.database_url)


def tables_in(target):
    database = database_of(target)
    with database.read() as connection:
        names = inspect(connection).get_table_names()
    database.close()
    return names


def test_every_table_arrives_as_it_was_and_the_source_is_untouched(instance, target):
    fill_every_table(instance)
    before = every_row(instance)
    instance.database.close()
    source = (target.home / DATABASE_FILE).read_bytes()
    assert move_to_postgresql(target) == {name: len(rows) for name, rows in before.items()}
    assert (target.home / DATABASE_FILE).read_bytes() == source
    with served(target) as moved:
        assert every_row(moved) == before
    (target.home / "on-postgresql").unlink()
    with pytest.raises(Problem, match="is not empty"):
        move_to_postgresql(target)


def test_an_empty_database_gets_neither_the_old_file_nor_a_new_instance(instance, target, postgres):
    other = target.model_copy(update={"database_url": SecretStr(postgres.new_database())})
    with pytest.raises(Problem, match="holds one in SQLite"), served(other):
        pass
    move_to_postgresql(target)
    with pytest.raises(Problem, match="in PostgreSQL already"):
        move_to_postgresql(other)
    with pytest.raises(Problem, match="has been used with another"), served(other):
        pass
    assert tables_in(other) == []


def test_numbers_go_on_and_a_deleted_projects_is_not_given_again(instance, target):
    shop, gone = make_project(instance), make_project(instance, "gone")
    with instance.database.write() as connection:
        connection.execute(delete(projects).filter_by(id=gone.id))

    def send(to):
        path = f"/api/{shop.number}/envelope/?sentry_key={shop.key}"
        assert api(to).post(path, content=envelope(sentry_event())).status_code == 200

    send(instance)
    move_to_postgresql(target)
    with served(target) as moved:
        send(moved)
        assert list(counts(moved).values()) == [2]
        assert make_project(moved, "new").number == gone.number + 1


@pytest.mark.parametrize(
    ("spoiling", "cause"),
    [
        ("UPDATE projects SET name = 'a' || char(0)", "refused a row of projects"),
        ("UPDATE alembic_version SET version_num = '0001'", "Another version"),
    ],
)
def test_a_move_that_fails_leaves_the_target_empty(instance, target, spoiling, cause):
    make_project(instance)
    with instance.database.write() as connection:
        connection.execute(text(spoiling))
    with pytest.raises(Problem, match=cause):
        move_to_postgresql(target)
    assert tables_in(target) == []


def test_rows_that_do_not_arrive_are_noticed(instance, target, monkeypatch):
    monkeypatch.setattr(copying, "_copy_rows", lambda *_: None)
    with pytest.raises(Problem, match="and its copy 0"):
        move_to_postgresql(target)


def test_it_needs_a_target_and_a_stopped_server(instance, target):
    with pytest.raises(Problem, match="no PostgreSQL"):
        move_to_postgresql(instance.configuration)
    with alone_in(target.home), pytest.raises(Problem, match="already serves"):
        move_to_postgresql(target)
