"""A project's connection to Aikido, and the webhook that wakes it."""

from typing import Annotated

from fastapi import APIRouter, Header, Request
from starlette.concurrency import run_in_threadpool

from darner.projects.access import Right, authorise
from darner.projects.fields import Uuid
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import WholeList
from darner.sources.scanners.aikido import connections, webhook
from darner.sources.scanners.aikido.connections import AikidoConnection, NewAikidoConnection

router = APIRouter(prefix="/aikido-connection", tags=["scanners"])
open_router = APIRouter(tags=["scanners"])


@router.get("")
def list_aikido_connections(
    instance: TheInstance, caller: TheCaller, project_id: Uuid
) -> WholeList[AikidoConnection]:
    """A project has one, or none."""
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
        return WholeList(data=connections.connections_of(connection, project_id, instance.url))


@router.post("", status_code=201)
def connect_aikido(
    instance: TheInstance, caller: TheCaller, new: NewAikidoConnection
) -> AikidoConnection:
    """The credentials are tried first. Only the instance's owner may give a `url`."""
    return connections.connect(instance, caller, new)


@router.delete("")
def disconnect_aikido(
    instance: TheInstance, caller: TheCaller, project_id: Uuid
) -> AikidoConnection:
    return connections.disconnect(instance, caller, project_id)


@open_router.post(connections.WEBHOOK_PATH, status_code=204)
async def aikido_webhook(
    instance: TheInstance,
    request: Request,
    x_aikido_webhook_signature: Annotated[str, Header()] = "",
) -> None:
    """Brings the next poll forward."""
    body = await request.body()
    await run_in_threadpool(webhook.wake, instance, x_aikido_webhook_signature, body)
