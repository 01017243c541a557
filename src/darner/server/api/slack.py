"""Slack's workspaces, the channels that are bound to a project, and the address for events."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Request
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from darner.projects.access import Right, authorise, require_operator
from darner.projects.fields import Uuid
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import WholeList
from darner.sources.slack import channels, receiving, workspaces
from darner.sources.slack.channels import NewSlackChannel, SlackChannel
from darner.sources.slack.manifest import WEBHOOK_PATH, SlackMode, manifest_for
from darner.sources.slack.shapes import SlackId
from darner.sources.slack.workspaces import NewSlackWorkspace, SlackWorkspace

router = APIRouter(prefix="/slack", tags=["slack"])
open_router = APIRouter(tags=["slack"])
BODY_LIMITS = {WEBHOOK_PATH: receiving.MAX_BODY_BYTES}


class SlackReceipt(BaseModel):
    challenge: str | None


@router.get("/manifest")
def get_slack_manifest(instance: TheInstance, mode: SlackMode = SlackMode.SOCKET) -> dict[str, Any]:
    """The app to create in Slack."""
    return manifest_for(mode, instance.url)


@router.get("/workspaces")
def list_slack_workspaces(instance: TheInstance, caller: TheCaller) -> WholeList[SlackWorkspace]:
    require_operator(caller, Right.READ)
    with instance.database.read() as connection:
        return WholeList(data=workspaces.workspaces_of(connection, instance.now()))


@router.post("/workspaces", status_code=201)
def connect_slack_workspace(
    instance: TheInstance, caller: TheCaller, new: NewSlackWorkspace
) -> SlackWorkspace:
    """For the instance's owner. The tokens are tried first. Connecting again replaces them."""
    return workspaces.connect_workspace(instance, caller, new)


@router.delete("/workspaces/{workspace_id}", status_code=204)
def disconnect_slack_workspace(
    instance: TheInstance, caller: TheCaller, workspace_id: Uuid
) -> None:
    """Its channels are removed from every project."""
    with instance.database.write() as connection:
        workspaces.disconnect_workspace(connection, caller, workspace_id, instance.now())


@router.get("/channels")
def list_slack_channels(
    instance: TheInstance, caller: TheCaller, project_id: Uuid
) -> WholeList[SlackChannel]:
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
        return WholeList(data=channels.channels_of(connection, project_id, instance.now()))


@router.post("/channels", status_code=201)
def bind_slack_channel(
    instance: TheInstance, caller: TheCaller, new: NewSlackChannel
) -> SlackChannel:
    """A channel belongs to one project. Binding it again changes its limits.

    Only the instance's owner binds a private channel.
    """
    return channels.bind_channel(instance, caller, new)


@router.delete("/channels/{channel_id}", status_code=204)
def remove_slack_channel(
    instance: TheInstance, caller: TheCaller, project_id: Uuid, channel_id: SlackId
) -> None:
    """It works while darner is off, and while Slack cannot be reached."""
    with instance.database.write() as connection:
        channels.remove_channel(connection, caller, project_id, channel_id, instance.now())


@open_router.post(WEBHOOK_PATH)
async def slack_webhook(
    instance: TheInstance,
    request: Request,
    x_slack_request_timestamp: Annotated[str, Header()] = "",
    x_slack_signature: Annotated[str, Header()] = "",
) -> SlackReceipt:
    """Slack's Events API, signed with the app's signing secret. It answers once that is stored."""
    signed = x_slack_request_timestamp, x_slack_signature, await request.body()
    challenge = await run_in_threadpool(receiving.take_request, instance, *signed)
    return SlackReceipt(challenge=challenge)
