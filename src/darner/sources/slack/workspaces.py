"""Connects, lists and disconnects workspaces. Every project of the instance may use one."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Connection, Row, delete, select, update

from darner.delivery.notifications.addresses import parsed
from darner.projects.access import Caller, Right, require_operator
from darner.projects.audit import audit
from darner.projects.credentials import credential, forget_credentials, keep_credential
from darner.projects.fields import Moment, Uuid
from darner.projects.instance import Instance
from darner.records.problem import Problem
from darner.records.refusals import NotFound
from darner.sources.slack.manifest import SCOPES, SlackMode
from darner.sources.slack.shapes import Installation
from darner.sources.slack.web_api import SLACK_API, Slack, header_of, shaped
from darner.store.columns import new_id
from darner.store.database import upsert
from darner.store.tables.slack import slack_channels, slack_workspaces

WorkspaceRow = Row[*tuple[Any, ...]]
SecretName = Literal["bot_token", "app_token", "signing_secret"]
_Secret = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]{8,500}$")]
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


class NewSlackWorkspace(BaseModel):
    model_config = ConfigDict(extra="forbid")

    bot_token: _Secret = Field(repr=False)
    app_token: _Secret | None = Field(default=None, repr=False, description="For Socket Mode.")
    signing_secret: _Secret | None = Field(default=None, repr=False, description="For events.")
    url: str = Field(default=SLACK_API, max_length=500, description="Of Slack's Web API.")


class SlackWorkspace(BaseModel):
    id: Uuid
    team_id: str
    name: str
    bot_name: str
    mode: SlackMode
    api_url: str
    connected_at: Moment
    listening: bool | None = Field(description="Whether a worker has the socket. Null for events.")
    last_heard_at: Moment | None
    error: str | None


def connect_workspace(instance: Instance, caller: Caller, new: NewSlackWorkspace) -> SlackWorkspace:
    """Every secret is given each time, so no kept one is ever sent to a new address."""
    require_operator(caller)
    _check_form(new)
    installed, now = _installation(new), instance.now()
    mode = SlackMode.SOCKET if new.app_token else SlackMode.EVENTS
    shown = {"mode": mode, "api_url": new.url, "bot_name": installed.user}
    columns = {
        **shown,
        "name": installed.team,
        "site_url": installed.url,
        "bot_user_id": installed.user_id,
        "connected_at": now,
        "socket_due_at": now if new.app_token else None,
        **dict.fromkeys(("last_heard_at", "last_error", "socket_holder", "socket_error")),
    }
    with instance.database.write() as connection:
        row = upsert(connection, slack_workspaces)
        row = row.values(id=new_id(), team_id=installed.team_id, **columns)
        saving = row.on_conflict_do_update(index_elements=["team_id"], set_=columns)
        saved = connection.execute(saving.returning(slack_workspaces)).one()
        forget_credentials(connection, _credentials_of(saved.id))
        for name, value in new.model_dump(exclude={"url"}, exclude_none=True).items():
            keep_credential(instance, connection, _credentials_of(saved.id) + name, value)
        target = {"target": saved.name, "target_id": saved.id}
        audit(connection, caller, "slack.connect", now, **target, after=shown)
    return _view(saved, now)


def workspaces_of(connection: Connection, now: float) -> list[SlackWorkspace]:
    every = select(slack_workspaces).order_by(slack_workspaces.c.name)
    return [_view(row, now) for row in connection.execute(every)]


def disconnect_workspace(
    connection: Connection, caller: Caller, workspace_id: str, now: float
) -> None:
    """Its channels go with it. Their issues and runs stay."""
    require_operator(caller, Right.CONFIGURE)
    bound = connection.execute(select(slack_channels).filter_by(workspace_id=workspace_id)).all()
    gone = delete(slack_workspaces).filter_by(id=workspace_id).returning(slack_workspaces.c.name)
    if (name := connection.scalar(gone)) is None:
        raise NotFound("There is no such workspace.", "See `darner slack status`.")
    forget_credentials(connection, _credentials_of(workspace_id))
    audit(connection, caller, "slack.disconnect", now, target=name, target_id=workspace_id)
    for channel in bound:
        audit(connection, caller, "slack.unbind", now, **channel_target(channel))


def channel_target(channel: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    return {"project_id": channel.project_id, "target": f"#{channel.name}", "target_id": channel.id}


def secret_of(instance: Instance, workspace_id: str, name: SecretName) -> str:
    """Empty if it has none."""
    with instance.database.read() as connection:
        return credential(instance, connection, _credentials_of(workspace_id) + name) or ""


def slack_of(instance: Instance, workspace_id: str, token: SecretName = "bot_token") -> Slack:
    """The address and the token come from one snapshot, so they belong together."""
    with instance.database.read() as connection:
        url = connection.scalar(select(slack_workspaces.c.api_url).filter_by(id=workspace_id))
        secret = credential(instance, connection, _credentials_of(workspace_id) + token)
    if not (url and secret):
        raise NotFound("The workspace is no longer connected.", "Run `darner slack connect`.")
    return Slack(url, secret)


def change_workspace(connection: Connection, workspace_id: str, **columns: Any) -> None:
    connection.execute(update(slack_workspaces).filter_by(id=workspace_id).values(columns))


def _check_form(new: NewSlackWorkspace) -> None:
    if bool(new.app_token) == bool(new.signing_secret):
        raise Problem(
            "A workspace takes either an app token or a signing secret.",
            "Give the app token for Socket Mode, or the signing secret for events.",
        )
    if not new.bot_token.startswith("xoxb-"):
        raise Problem(
            "A bot token starts with `xoxb-`.", "Copy it from the app's OAuth & Permissions."
        )
    if new.app_token and not new.app_token.startswith("xapp-"):
        raise Problem(
            "An app token starts with `xapp-`.",
            "Make one with `connections:write`, in the app's Basic Information.",
        )
    if new.signing_secret and not new.signing_secret.isalnum():
        raise Problem(
            "A signing secret has only letters and digits.",
            "Copy it from the app's Basic Information.",
        )
    if (url := parsed(new.url)).scheme != "https" and url.host not in _LOOPBACK:
        raise Problem("Tokens must not travel unencrypted.", "Give an https address.")


def _installation(new: NewSlackWorkspace) -> Installation:
    """Tries the tokens. Only a delivery can try a signing secret."""
    answer = Slack(new.url, new.bot_token).call("auth.test")
    installed = shaped(Installation, "auth.test", answer.data)
    granted = header_of(answer, "x-oauth-scopes").replace(",", " ").split()
    if missing := [scope for scope in SCOPES if scope not in granted]:
        raise Problem(
            f"The bot token lacks {', '.join(missing)}.",
            "Add that under the app's OAuth & Permissions, and install the app again.",
        )
    if new.app_token:
        Slack(new.url, new.app_token).call("apps.connections.open")
    return installed


def _credentials_of(workspace_id: str) -> str:
    return f"slack/{workspace_id}/"


def _view(row: WorkspaceRow, now: float) -> SlackWorkspace:
    is_held = bool(row.socket_holder and not row.socket_error and row.socket_due_at > now)
    listening = is_held if row.mode == SlackMode.SOCKET else None
    error = row.socket_error or row.last_error
    return SlackWorkspace(**row._mapping, listening=listening, error=error)
