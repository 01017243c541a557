"""The parts of a project that are deployed on their own, and that errors come from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select, update

from darner.proof.commands.folder import holds
from darner.proof.commands.settings import Settings
from darner.records.excerpts import some_of
from darner.records.problem import Problem
from darner.records.refusals import Conflict, NotFound
from darner.records.resource import clean_root
from darner.records.statuses import ResourceType
from darner.store.columns import new_id
from darner.store.database import upsert
from darner.store.tables.projects import intake_keys, projects, resources


@dataclass(frozen=True)
class ProjectResource:
    id: str
    name: str
    type: ResourceType
    root: str
    # By the repository's darner.toml, which then has the last word on it.
    declared: bool


def resources_of(connection: Connection, project_id: str) -> list[ProjectResource]:
    live = select(resources).filter_by(project_id=project_id, deleted_at=None).order_by("name")
    return [
        ProjectResource(row.id, row.name, ResourceType(row.type), row.root, bool(row.declared_at))
        for row in connection.execute(live)
    ]


def find_resource(connection: Connection, project_id: str, wanted: str | None) -> ProjectResource:
    """By name or id. A lone resource is the default."""
    live = resources_of(connection, project_id)
    if wanted is None and len(live) > 1:
        names = some_of([resource.name for resource in live])
        raise Problem(f"The project has several resources: {names}.", "Name one with --resource.")
    for resource in live:
        if wanted in (None, resource.name, resource.id):
            return resource
    raise NotFound("The project has no such resource.", "`darner project show` lists them.")


def ensure_resource(
    connection: Connection,
    project_id: str,
    name: str,
    kind: ResourceType = ResourceType.SERVICE,
    root: str = "",
) -> str:
    """Its id. One that exists keeps its type and root."""
    row = {"id": new_id(), "project_id": project_id, "name": name, "type": kind, "root": root}
    connection.execute(upsert(connection, resources).values(row).on_conflict_do_nothing())
    known = select(resources.c.id).filter_by(project_id=project_id, name=name)
    return str(connection.execute(known).scalar_one())


def save_resource(
    connection: Connection, project_id: str, name: str, kind: ResourceType | None, root: str | None
) -> ProjectResource:
    """Adds it, brings it back or changes it. What is None keeps its value."""
    resource_id = ensure_resource(connection, project_id, name)
    _restore(connection, resource_id, type=kind, root=root and clean_root(root))
    return _undeclared(find_resource(connection, project_id, resource_id))


def remove_resource(connection: Connection, project_id: str, resource_id: str, now: float) -> None:
    """Its keys are revoked. Its issues and runs stay readable."""
    _undeclared(find_resource(connection, project_id, resource_id))
    connection.execute(update(resources).filter_by(id=resource_id).values(deleted_at=now))
    keys = update(intake_keys).filter_by(resource_id=resource_id, revoked_at=None)
    connection.execute(keys.values(revoked_at=now))


def _undeclared(resource: ProjectResource) -> ProjectResource:
    if resource.declared:
        raise Conflict(
            f"darner.toml declares {resource.name}.",
            "Change it there, push, and run `darner git connect` again.",
        )
    return resource


def _restore(connection: Connection, resource_id: str, **columns: object) -> None:
    given = {name: value for name, value in columns.items() if value is not None}
    connection.execute(update(resources).filter_by(id=resource_id).values(deleted_at=None, **given))


def sync_resources(
    connection: Connection, project_id: str, declared: Sequence[Settings], now: float
) -> None:
    """Takes names, roots and types from darner.toml. A nameless entry is the project's namesake.

    One that the file no longer names stays, since events may still come from it.
    """
    connection.execute(update(resources).filter_by(project_id=project_id).values(declared_at=None))
    namesake = connection.execute(select(projects.c.name).filter_by(id=project_id)).scalar_one()
    for entry in declared:
        resource_id = ensure_resource(connection, project_id, entry.name or namesake)
        _restore(connection, resource_id, type=entry.type, root=entry.root, declared_at=now)


def holders(paths: Iterable[str], roots: Mapping[str, str]) -> set[str]:
    """Those with the nearest root. Code under no root is shared by all."""
    found = set()
    for path in paths:
        nearest = max((root for root in roots.values() if holds(root, path)), key=len, default=None)
        found |= {resource for resource, root in roots.items() if nearest in (root, None)}
    return found
