"""What a line of the log needs from the database."""

from sqlalchemy import Connection, select

from darner.store.tables.projects import projects
from darner.store.tables.runs import runs


def secret_stamps(connection: Connection) -> dict[str, str | None]:
    """By project. One changes whenever that project's `known_secrets` do."""
    rows = connection.execute(select(projects.c.id, projects.c.secrets_stamp))
    return {row.id: row.secrets_stamp for row in rows}


def project_of_run(connection: Connection, run_id: str) -> str | None:
    """Its name."""
    own = select(projects.c.name).join(runs).where(runs.c.id == run_id)
    name: str | None = connection.scalar(own)
    return name
