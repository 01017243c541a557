"""Projects, with their resources and the keys that their events come in by."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import Field, StrictBool
from sqlalchemy import Connection

from darner.delivery.merging.advancing import leaving_the_queue
from darner.projects import keys, projects, resources
from darner.projects.access import Caller, Right, Role, authorise, may, require_operator
from darner.projects.audit import audit
from darner.projects.fields import Folder, Moment, Name, Uuid
from darner.projects.instance import Instance
from darner.projects.mirrors import prune_mirrors
from darner.records.statuses import ResourceType
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import Answer, Body, ProjectBody, WholeList

router = APIRouter(tags=["projects"])

KEY = "^[0-9a-f]{32}$"


class Project(Answer):
    id: Uuid
    name: str
    role: Role = Field(description="The caller's.")
    created_at: Moment


class ProjectResource(Answer):
    id: Uuid
    name: str
    type: ResourceType
    root: str
    declared: bool = Field(description="By the repository's darner.toml.")


class ProjectDetail(Project):
    dsn: str | None = Field(description="Of its oldest server key. Null for one who only reads.")
    resources: list[ProjectResource]


class IntakeKey(Answer):
    key: str
    dsn: str
    resource: str
    browser: bool
    created_at: Moment


class NewProject(Body):
    name: Name


class NewKey(ProjectBody):
    resource: Name | None = Field(default=None, description="Needed when there are several.")
    browser: StrictBool = False


class ResourceChange(ProjectBody):
    name: Name
    type: ResourceType | None = None
    root: Folder | None = None


@router.get("/projects")
def list_projects(instance: TheInstance, caller: TheCaller) -> WholeList[Project]:
    with instance.database.read() as connection:
        found = projects.projects_of(connection, caller)
    return WholeList(data=[Project.model_validate(project) for project in found])


@router.post("/projects", status_code=201)
def create_project(instance: TheInstance, caller: TheCaller, body: NewProject) -> ProjectDetail:
    require_operator(caller)
    with instance.database.write() as connection:
        made = projects.create_project(connection, body.name, instance.now())
        audit(connection, caller, "project.create", instance.now(), project_id=made.id)
        return _detail(instance, connection, caller, made.id)


@router.get("/projects/{project_id}")
def get_project(instance: TheInstance, caller: TheCaller, project_id: Uuid) -> ProjectDetail:
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
        return _detail(instance, connection, caller, project_id)


def _detail(
    instance: Instance, connection: Connection, caller: Caller, project_id: str
) -> ProjectDetail:
    project = next(one for one in projects.projects_of(connection, caller) if one.id == project_id)
    # A DSN lets its holder send events.
    shown = may(caller, project_id, Right.REPORT)
    live = keys.keys_of(connection, project_id, instance.url) if shown else []
    dsn = next((key.dsn for key in live if not key.browser), None)
    parts = resources.resources_of(connection, project_id)
    return ProjectDetail.model_validate({**asdict(project), "dsn": dsn, "resources": parts})


@router.delete("/projects/{project_id}", status_code=204)
def delete_project(instance: TheInstance, caller: TheCaller, project_id: Uuid) -> None:
    """With its issues, events, runs, keys, tokens and secrets."""
    with leaving_the_queue(instance, project_id), instance.database.write() as connection:
        authorise(connection, caller, project_id, Right.AUTHORISE)
        audit(connection, caller, "project.delete", instance.now(), project_id=project_id)
        projects.delete_project(connection, project_id)
    prune_mirrors(instance, project_id)


@router.get("/keys")
def list_keys(instance: TheInstance, caller: TheCaller, project_id: Uuid) -> WholeList[IntakeKey]:
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.REPORT)
        live = keys.keys_of(connection, project_id, instance.url)
    return WholeList(data=[IntakeKey.model_validate(key) for key in live])


@router.post("/keys", status_code=201)
def add_key(instance: TheInstance, caller: TheCaller, body: NewKey) -> IntakeKey:
    project_id, now = body.project_id, instance.now()
    with instance.database.write() as connection:
        authorise(connection, caller, project_id, Right.CONFIGURE)
        resource = resources.find_resource(connection, project_id, body.resource)
        key = keys.add_key(connection, project_id, resource.id, now, browser=body.browser)
        audit(
            connection,
            caller,
            "key.add",
            now,
            project_id=project_id,
            target=keys.key_name(key),
            after={"resource": resource.name, "browser": body.browser},
        )
        live = keys.keys_of(connection, project_id, instance.url)
    return IntakeKey.model_validate(next(one for one in live if one.key == key))


@router.delete("/keys/{key}", status_code=204)
def revoke_key(
    instance: TheInstance,
    caller: TheCaller,
    project_id: Uuid,
    key: Annotated[str, Path(pattern=KEY)],
) -> None:
    with instance.database.write() as connection:
        authorise(connection, caller, project_id, Right.CONFIGURE)
        keys.revoke_key(connection, project_id, key, now := instance.now())
        audit(
            connection, caller, "key.revoke", now, project_id=project_id, target=keys.key_name(key)
        )


@router.put("/resources")
def save_resource(
    instance: TheInstance, caller: TheCaller, body: ResourceChange
) -> ProjectResource:
    """Adds a resource, or changes the one of that name."""
    with instance.database.write() as connection:
        authorise(connection, caller, body.project_id, Right.CONFIGURE)
        live = {
            one.name: asdict(one) for one in resources.resources_of(connection, body.project_id)
        }
        saved = resources.save_resource(
            connection, body.project_id, body.name, body.type, body.root
        )
        earlier = live.get(saved.name)
        audit(
            connection,
            caller,
            "resource.change" if earlier else "resource.add",
            instance.now(),
            project_id=body.project_id,
            target=saved.name,
            target_id=saved.id,
            before=earlier,
            after=(earlier or {}) | {"type": saved.type, "root": saved.root},
        )
    return ProjectResource.model_validate(saved)


@router.delete("/resources/{resource_id}", status_code=204)
def remove_resource(
    instance: TheInstance, caller: TheCaller, project_id: Uuid, resource_id: Uuid
) -> None:
    """Its keys are revoked. Its issues and runs stay readable."""
    with instance.database.write() as connection:
        authorise(connection, caller, project_id, Right.CONFIGURE)
        name = resources.find_resource(connection, project_id, resource_id).name
        resources.remove_resource(connection, project_id, resource_id, now := instance.now())
        audit(
            connection,
            caller,
            "resource.remove",
            now,
            project_id=project_id,
            target=name,
            target_id=resource_id,
        )
