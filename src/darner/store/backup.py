"""Copies a database as it stands at one moment, while others write to it, and loads one back."""

import os
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, inspect

from darner.records.problem import Problem
from darner.store.database import Database
from darner.store.schema import RESTORING, is_migrated, require_alone, require_empty

# The engine makes its own tables anew, and old ones would name workers long gone.
_NOT_THE_ENGINE = "--exclude-schema=dbos"


def snapshot(database: Database, file: Path) -> None:
    """A database file for SQLite, and what `pg_restore` reads for PostgreSQL."""
    if database.is_sqlite:
        _copy_sqlite(database.url, file)
    else:
        _run(database.url, "pg_dump", "--format=custom", _NOT_THE_ENGINE, f"--file={file}")


def check_sqlite(database: Database) -> None:
    with suppress(Problem), database.read() as connection:
        if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok" and is_migrated(
            connection
        ):
            return
    raise Problem("The archive's database is damaged.", "Use another archive.")


@contextmanager
def loaded_postgresql(database: Database, dump: Path) -> Iterator[Connection]:
    """A transaction on an empty database that now holds the dump. On a failure it is empty again.

    pg_restore commits apart from the block. Until both have, a table marks it as unfit to serve.
    """
    with database.write() as connection:
        require_alone(connection)
        _empty_if_unfinished(connection)
        require_empty(connection)
        connection.exec_driver_sql(f"CREATE TABLE {RESTORING} ()")
    try:
        plain = "--no-owner", "--no-privileges", "--no-comments", _NOT_THE_ENGINE
        _run(database.url, "pg_restore", "--single-transaction", *plain, str(dump))
        with database.write() as connection:
            connection.exec_driver_sql(f"DROP TABLE {RESTORING}")
            yield connection
    except BaseException:
        with suppress(Problem), database.write() as connection:
            _empty_if_unfinished(connection)
        raise


def _empty_if_unfinished(connection: Connection) -> None:
    if RESTORING in (names := inspect(connection).get_table_names()):
        quoted = map(connection.dialect.identifier_preparer.quote, names)
        connection.exec_driver_sql(f"DROP TABLE {', '.join(quoted)} CASCADE")


def _copy_sqlite(url: URL, file: Path) -> None:
    try:
        with closing(sqlite3.connect(url.database or "", timeout=60)) as connection:
            connection.execute("VACUUM INTO ?", [str(file)])
    except sqlite3.Error as error:
        raise Problem(f"The database cannot be copied: {error}.", "Check both disks.") from None


def _run(url: URL, program: str, *arguments: str) -> None:
    # Other users can read a command's arguments, and not its environment.
    password = url.password or url.query.get("password")
    address = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
    address = address.set(query=url.query).difference_update_query(["password"])
    try:
        done = subprocess.run(
            [program, "--no-password", *arguments, f"--dbname={address}"],
            env=os.environ | ({"PGPASSWORD": str(password)} if password else {}),
            capture_output=True,
            text=True,
            check=False,
        )
    except FileNotFoundError:
        raise Problem(f"{program} is not installed.", "Install PostgreSQL's client.") from None
    if done.returncode:
        said = " ".join(done.stderr.split())
        raise Problem(
            f"{said or 'It failed'}.", f"{program} must be at least as new as the server."
        )
