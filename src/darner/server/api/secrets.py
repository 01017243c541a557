"""A project's secret values. They can be set and deleted, and never read."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field, StringConstraints

from darner.projects import secrets
from darner.projects.access import Right, authorise
from darner.projects.audit import audit
from darner.projects.fields import Moment, Uuid
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import Answer, ProjectBody, WholeList

router = APIRouter(tags=["secrets"])

SecretName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_.-]{0,127}$")]
SecretValue = Annotated[str, StringConstraints(max_length=32_768)]


class NamedSecret(Answer):
    name: str
    updated_at: Moment


class NewSecrets(ProjectBody):
    values: dict[SecretName, SecretValue] = Field(min_length=1, max_length=secrets.MAX_SECRETS)


@router.get("/secrets")
def list_secrets(
    instance: TheInstance, caller: TheCaller, project_id: Uuid
) -> WholeList[NamedSecret]:
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
        named = secrets.secret_names(connection, project_id)
    return WholeList(data=[NamedSecret(name=name, updated_at=time) for name, time in named])


@router.put("/secrets")
def set_secrets(
    instance: TheInstance, caller: TheCaller, body: NewSecrets
) -> WholeList[NamedSecret]:
    """Secrets that are not named stay. Answers with those that were set."""
    with instance.database.read() as connection:
        authorise(connection, caller, body.project_id, Right.CONFIGURE)
    secrets.set_secrets(instance, body.project_id, body.values, caller)
    now = instance.now()
    return WholeList(data=[NamedSecret(name=name, updated_at=now) for name in sorted(body.values)])


@router.delete("/secrets/{name}", status_code=204)
def delete_secret(
    instance: TheInstance, caller: TheCaller, project_id: Uuid, name: SecretName
) -> None:
    with instance.database.write() as connection:
        authorise(connection, caller, project_id, Right.CONFIGURE)
        secrets.delete_secret(connection, project_id, name)
        audit(
            connection, caller, "secret.delete", instance.now(), project_id=project_id, target=name
        )
