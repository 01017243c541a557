from contextlib import closing

from sqlalchemy import select, text, update

from darner.store.database import Database
from darner.store.tables.projects import projects
from tests.kit.instances import make_project


def test_a_new_reader_does_not_wait_for_a_writer(any_instance):
    make_project(any_instance)
    other = Database(any_instance.database.url)
    with any_instance.database.write() as writer:
        writer.execute(update(projects).values(name="renamed"))
        with other.read() as reader:
            assert reader.scalar(select(projects.c.name)) == "shop"
    other.close()


def test_a_new_sqlite_file_can_give_space_back(instance):
    with instance.database.read() as connection:
        assert connection.scalar(text("PRAGMA auto_vacuum")) == 2


def test_postgresql_plans_for_short_queries_unless_its_owner_says_otherwise(postgres):
    def settings(database):
        with database.read() as connection:
            return [connection.scalar(text(f"SHOW {one}")) for one in ("random_page_cost", "jit")]

    with closing(Database(postgres.new_database())) as database:
        assert settings(database) == settings(database) == ["1.1", "off"]
        with database.write() as connection:
            connection.execute(text(f"ALTER DATABASE {database.url.database} SET jit = on"))
        database.close()
        assert settings(database) == ["1.1", "on"]
