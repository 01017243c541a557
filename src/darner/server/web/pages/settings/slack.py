"""The settings page of a project's Slack channels, and of the workspaces that they are in."""

import json

from fastapi import APIRouter
from starlette.responses import Response

from darner.projects.fields import Uuid
from darner.server.api import slack as api
from darner.server.web.forms import Filled, Posted
from darner.server.web.menu import Entry
from darner.server.web.visit import SignedIn, Visit
from darner.sources.slack.channels import LIMITS, NewSlackChannel
from darner.sources.slack.manifest import SlackMode, manifest_for
from darner.sources.slack.shapes import SlackId
from darner.sources.slack.web_api import SLACK_API
from darner.sources.slack.workspaces import NewSlackWorkspace, workspaces_of

_PATH = "/settings/slack"

router = APIRouter(prefix="/projects/{project_id}" + _PATH)
ENTRIES = [Entry("Connections", 30, "Slack", _PATH)]


@router.get("")
def show_slack(visit: SignedIn, mode: SlackMode | None = None) -> Response:
    """With a mode, it shows how to connect a workspace even though there is one."""
    return _show(visit, Filled(), mode)


@router.post("/workspaces")
def connect(visit: SignedIn, form: Posted) -> Response:
    with form.catching():
        new = form.read(NewSlackWorkspace)
        connected = api.connect_slack_workspace(visit.instance, visit.caller, new)
        return visit.redirect(visit.here + _PATH, f"Connected {connected.name}.")
    mode = SlackMode.EVENTS if "signing_secret" in form.typed else SlackMode.SOCKET
    return _show(visit, form, mode)


@router.post("/workspaces/{workspace_id}/disconnect")
def disconnect(visit: SignedIn, workspace_id: Uuid) -> Response:
    api.disconnect_slack_workspace(visit.instance, visit.caller, workspace_id)
    return visit.redirect(visit.here + _PATH, "Disconnected.")


@router.post("/channels")
def bind(visit: SignedIn, form: Posted) -> Response:
    with form.catching("channel"):
        new = form.read(NewSlackChannel, project_id=visit.project_id)
        bound = api.bind_slack_channel(visit.instance, visit.caller, new)
        return visit.redirect(visit.here + _PATH, f"A mention in #{bound.name} now starts a run.")
    return _show(visit, form)


@router.post("/channels/{channel_id}/remove")
def remove(visit: SignedIn, channel_id: SlackId) -> Response:
    api.remove_slack_channel(visit.instance, visit.caller, visit.project_id, channel_id)
    return visit.redirect(visit.here + _PATH, "Removed.")


def _show(visit: Visit, form: Filled, mode: SlackMode | None = None) -> Response:
    instance = visit.instance
    with instance.database.read() as connection:
        workspaces = workspaces_of(connection, instance.now())
    mode = mode or (None if workspaces else SlackMode.SOCKET)
    return visit.page(
        "settings/slack.html",
        form.status,
        form=form,
        workspaces=workspaces,
        channels=api.list_slack_channels(instance, visit.caller, visit.project_id).data,
        mode=mode,
        manifest=mode and json.dumps(manifest_for(mode, instance.url), indent=2),
        limits=LIMITS,
        slack_api=SLACK_API,
        is_https=instance.url.startswith("https://"),
    )
