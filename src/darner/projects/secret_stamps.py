"""Each project's stamp, which changes whenever its `known_secrets` do."""

from sqlalchemy import Connection, select, update

from darner.store.columns import new_id
from darner.store.tables.projects import projects


def note_change(connection: Connection, project_id: str | None) -> None:
    """Call it in the transaction of the change. With no project, every project's is renewed."""
    stamped = update(projects).values(secrets_stamp=new_id())
    connection.execute(stamped.filter_by(id=project_id) if project_id else stamped)


def secret_stamps(connection: Connection) -> dict[str, str | None]:
    """By project."""
    rows = connection.execute(select(projects.c.id, projects.c.secrets_stamp))
    return {row.id: row.secrets_stamp for row in rows}
