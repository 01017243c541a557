"""A row in every table, made from the schema alone, so that a new table needs no new test."""

from sqlalchemy import insert, select

from darner.store.columns import Document, Id, Words, new_id
from darner.store.schema import all_tables

_BY_TYPE = {bool: True, int: 7, float: 1_800_000_000.123456, bytes: b"\0\xff\\\n", str: "a\tb\\N"}


def fill_every_table(instance):
    """The rows keep the database's constraints, and mean nothing to darner."""
    with instance.database.write() as connection:
        for table in all_tables().sorted_tables:
            given = [c for c in table.c if not c.computed and c is not table.autoincrement_column]
            row = {column: _value(instance, connection, column) for column in given}
            connection.execute(insert(table).values(row))


def every_row(instance):
    with instance.database.read() as connection:
        return {
            table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for table in all_tables().sorted_tables
        }


def _value(instance, connection, column):
    for key in column.foreign_keys:
        return connection.scalar(select(key.column))
    if column.name.startswith("sealed_"):
        return instance.vault.seal(str(column))
    if column.type is Id:
        return new_id()
    if isinstance(column.type, Document):
        return {"text": "é\0\ud800"}
    return "é\r\n\\.\n" if isinstance(column.type, Words) else _BY_TYPE[column.type.python_type]
