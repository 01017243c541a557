"""Turns at decisions that rest on no single row."""

from enum import IntEnum

from sqlalchemy import Connection, func, select

_DARNER = 0x6461726E


class Lock(IntEnum):
    MIGRATION = 1
    QUEUE = 2
    SPENDING = 3
    FIX_REQUESTS = 6
    SECRET_KEY = 7


def take_turn(connection: Connection, lock: Lock) -> None:
    """Until the transaction ends. SQLite has one writer at a time anyway."""
    if connection.dialect.name != "sqlite":
        connection.execute(select(func.pg_advisory_xact_lock(_DARNER, int(lock))))


def wait_for_turn_to_end(connection: Connection, lock: Lock) -> None:
    """On PostgreSQL. Those who only wait do not hold each other up."""
    connection.execute(select(func.pg_advisory_xact_lock_shared(_DARNER, int(lock))))
