"""Moves an instance from SQLite to PostgreSQL."""

from contextlib import closing

from darner.projects.configuration import Configuration, mark_on_postgresql, postgresql_mark
from darner.projects.instance import database_of, fitting_key, stopped_database
from darner.records.problem import Problem
from darner.store.copying import copy_tables
from darner.store.schema import is_current, require_empty, upgrade


def move_to_postgresql(configuration: Configuration) -> dict[str, int]:
    """Each table's count of rows. It is one transaction, which also makes the tables."""
    with closing(database_of(configuration)) as target:
        if target.is_sqlite:
            raise Problem(
                "There is no PostgreSQL to move to.", "Set DARNER_DATABASE_URL to an empty one."
            )
        if mark := postgresql_mark(configuration.home):
            raise Problem(
                f"The database of {configuration.home} is in PostgreSQL already.",
                "To change servers, use `darner backup` and `darner restore`."
                f" To copy the old SQLite file all the same, delete {mark}.",
            )
        on_sqlite = configuration.model_copy(update={"database_url": None})
        with stopped_database(on_sqlite) as source, source.read() as reading:
            if not is_current(reading):
                raise Problem(
                    "Another version of darner wrote the SQLite database.",
                    "Start and stop this version on it once, then move it.",
                )
            fitting_key(reading, configuration)
            with target.write() as writing:
                require_empty(writing)
                upgrade(writing)
                counts = copy_tables(reading, writing)
            mark_on_postgresql(configuration.home)
            return counts
