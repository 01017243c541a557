"""Makes, lists and deletes projects."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, select

from darner.projects.access import Caller, Role
from darner.projects.keys import add_key
from darner.projects.people.members import forget_outsiders
from darner.projects.resources import ensure_resource
from darner.records.refusals import Conflict
from darner.store.columns import new_id
from darner.store.database import upsert
from darner.store.tables.projects import projects
from darner.store.tables.runs import runs


@dataclass(frozen=True)
class Project:
    id: str
    name: str
    # The caller's.
    role: Role
    created_at: float


@dataclass(frozen=True)
class NewProject:
    id: str
    number: int
    resource_id: str
    key: str


def create_project(connection: Connection, name: str, now: float) -> NewProject:
    """It starts with one resource of the same name, and a server key for that."""
    row = {"id": (project_id := new_id()), "name": name, "created_at": now, "settings": {}}
    new = upsert(connection, projects).values(row).on_conflict_do_nothing()
    if (number := connection.scalar(new.returning(projects.c.number))) is None:
        raise Conflict(f"There is a project named {name} already.", "Choose another name.")
    resource_id = ensure_resource(connection, project_id, name)
    key = add_key(connection, project_id, resource_id, now, browser=False)
    return NewProject(project_id, number, resource_id, key)


def projects_of(connection: Connection, caller: Caller) -> list[Project]:
    known = select(projects.c.id, projects.c.name, projects.c.created_at).order_by("name")
    return [
        Project(row.id, row.name, role, row.created_at)
        for row in connection.execute(known)
        if (role := caller.role_in(row.id))
    ]


def delete_project(connection: Connection, project_id: str) -> None:
    """Every row that belongs to it goes too, but what it spent and its audit log."""
    connection.execute(delete(projects).filter_by(id=project_id))
    forget_outsiders(connection)


def lock_project(connection: Connection, project_id: str) -> None:
    """Until this transaction ends, no other decides anything for the project."""
    row = select(projects.c.id).where(projects.c.id == project_id)
    connection.execute(row.with_for_update(key_share=True))


def project_of_run(connection: Connection, run_id: str) -> str | None:
    """Its name."""
    own = select(projects.c.name).join(runs).where(runs.c.id == run_id)
    name: str | None = connection.scalar(own)
    return name
