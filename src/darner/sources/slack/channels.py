"""Binds channels to projects, and lists and removes them."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Connection, Row, delete, select, update

from darner.projects.access import Caller, Right, authorise
from darner.projects.audit import audit
from darner.projects.fields import Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.projects import lock_project
from darner.records.refusals import Conflict, NotFound
from darner.records.times import DAY
from darner.sources.slack.shapes import Conversation
from darner.sources.slack.workspaces import channel_target, slack_of
from darner.store.database import upsert
from darner.store.tables.slack import slack_channels, slack_mentions, slack_workspaces

ChannelRow = Row[*tuple[Any, ...]]

LIMITS = {"reports_per_day": 20, "reports_per_person": 5}
_PAGES = 10
_Limit = Annotated[int, Field(ge=1, le=200)]


class NewSlackChannel(BaseModel):
    """A limit is for 24 hours. Left out, it keeps its value, or at first gets its default."""

    model_config = ConfigDict(extra="forbid")

    project_id: Uuid
    channel: Annotated[
        str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00-\x20\x7f]{1,100}$")
    ] = Field(description="Its name or its ID. The app must be in it.")
    reports_per_day: _Limit | None = None
    reports_per_person: _Limit | None = None


class SlackChannel(BaseModel):
    id: str
    name: str
    workspace: str
    reports_per_day: int
    reports_per_person: int
    reports_today: int = Field(description="In the last 24 hours.")
    bound_at: Moment
    last_error: str | None = Field(description="Null once a reply gets through.")


def bind_channel(instance: Instance, caller: Caller, new: NewSlackChannel) -> SlackChannel:
    """Binding one again changes its limits.

    The project's members will read its threads, and darner cannot tell who is in a private
    channel. So only the instance's owner binds one, and others cannot learn that it exists.
    """
    with instance.database.read() as connection:
        authorise(connection, caller, new.project_id, Right.AUTHORISE)
        bound = select(slack_channels.c.id).filter_by(project_id=new.project_id)
        theirs = connection.scalars(bound).all()

    def may_see(channel: Conversation) -> bool:
        return caller.operator or not channel.is_private or channel.id in theirs

    wanted = new.channel.removeprefix("#")
    workspace_id, found = _find_in_slack(instance, wanted, may_see)
    own, now = {"id": found.id, "project_id": new.project_id}, instance.now()
    with instance.database.write() as connection:
        lock_project(connection, new.project_id)
        authorise(connection, caller, new.project_id, Right.AUTHORISE)
        earlier = connection.execute(select(slack_channels).filter_by(**own)).first()
        if not earlier and found.is_private and not caller.operator:
            raise _not_in(wanted)
        before = {name: getattr(earlier, name) for name in LIMITS} if earlier else None
        limits = (before or LIMITS) | new.model_dump(include=set(LIMITS), exclude_none=True)
        columns = {"workspace_id": workspace_id, "name": found.name, **limits}
        row = upsert(connection, slack_channels).values(**own, **columns, bound_at=now)
        is_ours = slack_channels.c.project_id == new.project_id
        saving = row.on_conflict_do_update(index_elements=["id"], set_=columns, where=is_ours)
        if (saved := connection.execute(saving.returning(slack_channels)).first()) is None:
            raise Conflict(
                f"#{found.name} is bound to another project.", "Have it removed there first."
            )
        target = channel_target(saved)
        audit(connection, caller, "slack.bind", now, **target, before=before, after=limits)
        return next(c for c in channels_of(connection, new.project_id, now) if c.id == found.id)


def channels_of(connection: Connection, project_id: str, now: float) -> list[SlackChannel]:
    own = select(slack_channels, slack_workspaces.c.name.label("workspace")).join(slack_workspaces)
    own = own.where(slack_channels.c.project_id == project_id).order_by(slack_channels.c.name)
    return [
        SlackChannel(**row._mapping, reports_today=len(reporters_in(connection, row.id, now)))
        for row in connection.execute(own).all()
    ]


def remove_channel(
    connection: Connection, caller: Caller, project_id: str, channel_id: str, now: float
) -> None:
    """Its runs go on, and its threads hear no more of them."""
    authorise(connection, caller, project_id, Right.CONFIGURE)
    lock_project(connection, project_id)
    own = delete(slack_channels).filter_by(id=channel_id, project_id=project_id)
    if (gone := connection.execute(own.returning(slack_channels)).first()) is None:
        raise NotFound("The project has no such channel.", "See `darner slack list`.")
    audit(connection, caller, "slack.unbind", now, **channel_target(gone))


def binding_of(connection: Connection, mention: Row[*tuple[Any, ...]]) -> ChannelRow | None:
    """None if the channel has left the mention's project since."""
    own = select(slack_channels).filter_by(id=mention.channel_id, project_id=mention.project_id)
    return connection.execute(own).first()


def reporters_in(connection: Connection, channel_id: str, now: float) -> list[str]:
    """Who made each of the channel's reports in the last 24 hours."""
    recent = slack_mentions.c.queued_at > now - DAY, slack_mentions.c.issue_id.is_not(None)
    own = select(slack_mentions.c.user_id).filter_by(channel_id=channel_id).where(*recent)
    return list(connection.scalars(own))


def note_error(connection: Connection, channel_id: str, error: str | None) -> None:
    connection.execute(update(slack_channels).filter_by(id=channel_id).values(last_error=error))


def _find_in_slack(
    instance: Instance, wanted: str, may_see: Callable[[Conversation], bool]
) -> tuple[str, Conversation]:
    """With its workspace's id."""
    with instance.database.read() as connection:
        workspaces = connection.scalars(select(slack_workspaces.c.id)).all()
    if not workspaces:
        raise Conflict(
            "No Slack workspace is connected.", "The instance's owner runs `darner slack connect`."
        )
    query = {"types": "public_channel,private_channel", "exclude_archived": True}
    found = {
        one.id: (workspace_id, one)
        for workspace_id in workspaces
        for one in slack_of(instance, workspace_id).each(
            Conversation, "users.conversations", "channels", _PAGES, **query
        )
        if (one.id == wanted or one.name == wanted.lower()) and may_see(one)
    }
    if len(found) > 1:
        raise Conflict(f"Several workspaces have #{wanted}.", "Give the channel's ID.")
    if not found:
        raise _not_in(wanted)
    return found.popitem()[1]


def _not_in(wanted: str) -> NotFound:
    return NotFound(
        f"The app is in no channel named {wanted} that you may bind.",
        "Type `/invite @darner` there first. Only the instance's owner binds a private channel.",
    )
