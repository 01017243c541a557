"""A project's connections to Sentry or GlitchTip, and the webhook that wakes them."""

from typing import Annotated

from fastapi import APIRouter, Header, Request
from starlette.concurrency import run_in_threadpool

from darner.projects.access import Right, authorise
from darner.projects.fields import Uuid
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import WholeList
from darner.sources.sentry import connections, webhook
from darner.sources.sentry.connections import NewSentryConnection, SentryConnection

router = APIRouter(prefix="/sentry-connections", tags=["sentry"])
open_router = APIRouter(tags=["sentry"])
BODY_LIMITS = {webhook.WEBHOOK_PATH: webhook.MAX_BODY_BYTES}


@router.get("")
def list_sentry_connections(
    instance: TheInstance, caller: TheCaller, project_id: Uuid
) -> WholeList[SentryConnection]:
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
        return WholeList(data=connections.connections_of(connection, project_id, instance.url))


@router.post("", status_code=201)
def connect_sentry(
    instance: TheInstance, caller: TheCaller, new: NewSentryConnection
) -> SentryConnection:
    """The token is tried at `url` first. Connecting again replaces the token and the options."""
    with instance.database.read() as connection:
        authorise(connection, caller, new.project_id, Right.AUTHORISE)
    return connections.connect(instance, new, caller)


@router.delete("/{connection_id}", status_code=204)
def disconnect_sentry(
    instance: TheInstance, caller: TheCaller, project_id: Uuid, connection_id: Uuid
) -> None:
    with instance.database.write() as connection:
        authorise(connection, caller, project_id, Right.CONFIGURE)
        connections.disconnect(connection, project_id, connection_id, instance.now(), caller)


@open_router.post(webhook.WEBHOOK_PATH, status_code=204)
async def sentry_webhook(
    instance: TheInstance, request: Request, sentry_hook_signature: Annotated[str, Header()] = ""
) -> None:
    """Brings the next poll forward. The body is signed with the integration's client secret."""
    await run_in_threadpool(webhook.wake, instance, sentry_hook_signature, await request.body())
