"""Brings a database to the schema that this version of darner uses."""

import importlib
import pkgutil
import time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, MetaData, inspect, text

from darner.records.problem import Problem
from darner.store import tables
from darner.store.columns import metadata
from darner.store.database import APPLICATION, Database
from darner.store.locks import Lock, take_turn

if TYPE_CHECKING:
    from alembic.config import Config

# The name of a table that exists only while a restore is unfinished.
RESTORING = "darner_restoring"

_FOLDER = Path(__file__).with_name("migrations")
_OTHERS = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
    " AND application_name = :name AND pid <> pg_backend_pid()"
).bindparams(name=APPLICATION)


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules(tables.__path__, f"{tables.__name__}."):
        importlib.import_module(module.name)
    return metadata


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    """In one transaction, so a failed upgrade leaves the database as it was."""
    with database.write() as connection:
        upgrade(connection)


def upgrade(connection: Connection) -> None:
    """No other darner starts on this database until the transaction ends."""
    all_tables()
    take_turn(connection, Lock.MIGRATION)
    if inspect(connection).has_table(RESTORING):
        raise Problem("A restore of this database has not finished.", "Run `darner restore` again.")
    found = _revision(connection)
    if found is not None and found not in _revisions():
        raise Problem(
            f"A newer darner wrote this database (schema {found}, past {_revisions()[0]}).",
            "Upgrade darner, or restore a backup made by this version.",
        )
    if found != _revisions()[0]:
        # Most starts have nothing to migrate, and Alembic takes long to import.
        from alembic import command

        command.upgrade(alembic_config(connection), "head")


def is_migrated(connection: Connection) -> bool:
    """By any version of darner."""
    return _revision(connection) is not None


def is_current(connection: Connection) -> bool:
    return _revision(connection) == _revisions()[0]


def require_empty(connection: Connection) -> None:
    take_turn(connection, Lock.MIGRATION)
    if inspect(connection).get_table_names():
        raise Problem(
            "The database at DARNER_DATABASE_URL is not empty.",
            "Make a new one, and do not start darner on it first.",
        )


def require_alone(connection: Connection) -> None:
    """No darner on any machine is connected. On SQLite, the lock on its folder says so."""
    if connection.dialect.name == "sqlite":
        return
    take_turn(connection, Lock.MIGRATION)
    # A connection is listed for a moment after it has closed.
    for _ in range(10):
        connection.exec_driver_sql("SELECT pg_stat_clear_snapshot()")
        if not connection.scalar(_OTHERS):
            return
        time.sleep(0.05)
    raise Problem("Another darner is using the database.", "Stop every server and worker first.")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return found


@cache
def _revisions() -> list[str]:
    """The newest is first. A migration's file starts with its number."""
    return sorted((file.name[:4] for file in _FOLDER.glob("versions/[0-9]*.py")), reverse=True)
