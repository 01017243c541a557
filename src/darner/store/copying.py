"""Copies every table from SQLite to PostgreSQL."""

from typing import Any

import psycopg
from sqlalchemy import Connection, Table, func, select, text

from darner.records.problem import Problem
from darner.store.schema import all_tables


def copy_tables(source: Connection, target: Connection) -> dict[str, int]:
    """Each table's count of rows. The target has the same schema, and no rows."""
    counts = {}
    for table in all_tables().sorted_tables:
        _copy_rows(source, target, table)
        _copy_sequence(source, target, table)
        counted = select(func.count()).select_from(table)
        had, has = (side.execute(counted).scalar_one() for side in (source, target))
        if had != has:
            raise _refusal(f"{table.name} has {had:,} rows, and its copy {has:,}")
        target.exec_driver_sql(f'ANALYZE "{table.name}"')
        counts[table.name] = had
    return counts


def _copy_rows(source: Connection, target: Connection, table: Table) -> None:
    """As the drivers hold them: COPY reads SQLite's 0 and 1 as booleans, and JSON is text."""
    names = ", ".join(f'"{column.name}"' for column in table.columns if not column.computed)
    driver: Any = target.connection.driver_connection
    try:
        with driver.cursor().copy(f'COPY "{table.name}" ({names}) FROM STDIN') as copy:
            for row in source.exec_driver_sql(f'SELECT {names} FROM "{table.name}"'):
                copy.write_row(row)
    except psycopg.Error as error:
        said = error.diag.message_primary or str(error).partition("\n")[0]
        raise _refusal(f"PostgreSQL refused a row of {table.name}: {said}") from None


def _copy_sequence(source: Connection, target: Connection, table: Table) -> None:
    """A deleted project's number is not given again, since DSNs hold it."""
    if (column := table.autoincrement_column) is None:
        return
    given = text("SELECT seq FROM sqlite_sequence WHERE name = :name").bindparams(name=table.name)
    last = max(source.scalar(given) or 0, source.scalar(select(func.max(column))) or 0)
    if last:
        sequence = func.pg_get_serial_sequence(table.name, column.name)
        target.execute(select(func.setval(sequence, last)))


def _refusal(cause: str) -> Problem:
    return Problem(f"{cause}.", "Neither database was changed. Mend that, and try again.")
