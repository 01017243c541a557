"""Finds and rewrites the encrypted values. Each lies alone in a column named `sealed_…`."""

from collections.abc import Callable

from sqlalchemy import Column, Connection, select, update

from darner.store.schema import all_tables


def sealed_columns() -> list[Column[str]]:
    columns = (column for table in all_tables().sorted_tables for column in table.columns)
    return [column for column in columns if column.name.startswith("sealed_")]


def rewrite_sealed(connection: Connection, column: Column[str], new: Callable[[str], str]) -> int:
    """Gives their count. One at a time, since source maps can fill gigabytes."""
    table = column.table
    keys = connection.execute(select(*table.primary_key).where(column.is_not(None))).all()
    for key in keys:
        own = [part == value for part, value in zip(table.primary_key, key, strict=True)]
        sealed = connection.execute(select(column).where(*own)).scalar_one()
        connection.execute(update(table).where(*own).values({column: new(sealed)}))
    return len(keys)
