"""Values that hold for the whole instance, each under a name."""

from typing import Any

from sqlalchemy import Connection, bindparam, delete, select

from darner.store.database import put
from darner.store.tables.projects import instance_settings

_NAMED = select(instance_settings.c.value).filter_by(name=bindparam("name"))


def setting(connection: Connection, name: str) -> Any:
    """None until it is kept."""
    return connection.scalar(_NAMED, {"name": name})


def keep_setting(connection: Connection, name: str, value: Any) -> None:
    put(connection, instance_settings, name=name, value=value)


def forget_setting(connection: Connection, name: str) -> bool:
    """Whether there was one."""
    return bool(connection.execute(delete(instance_settings).filter_by(name=name)).rowcount)
