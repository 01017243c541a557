"""What darner reads of Slack's events and answers."""

from typing import Annotated, Any

from pydantic import BaseModel, OnErrorOmit, StringConstraints

SlackId = Annotated[str, StringConstraints(pattern=r"^[A-Z0-9]{2,40}$")]
# A message's time, which is also its name in a channel.
Ts = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,12}\.[0-9]{1,9}$")]


class Element(BaseModel):
    """A block, or any part of one. Slack adds kinds, so one that does not fit is left out."""

    type: str = ""
    text: "str | Element" = ""
    url: str = ""
    user_id: str = ""
    # Of an emoji.
    name: str = ""
    # Of a list, 1 when it is inside a quotation.
    border: int = 0
    elements: "list[OnErrorOmit[Element]]" = []
    fields: "list[OnErrorOmit[Element]]" = []


class CardField(BaseModel):
    title: str | None = None
    value: str | None = None


class Attachment(BaseModel):
    """A forwarded message, a link's preview or an app's card."""

    pretext: str | None = None
    title: str | None = None
    text: str | None = None
    fallback: str | None = None
    fields: list[OnErrorOmit[CardField]] = []
    blocks: list[OnErrorOmit[Element]] = []


class Message(BaseModel):
    ts: Ts
    thread_ts: Ts | None = None
    user: SlackId | None = None
    bot_id: str | None = None
    subtype: str | None = None
    edited: dict[str, Any] | None = None
    text: str = ""
    blocks: list[OnErrorOmit[Element]] = []
    attachments: list[OnErrorOmit[Attachment]] = []
    metadata: dict[str, Any] | None = None


class Mention(Message):
    channel: SlackId


class Installation(BaseModel):
    team_id: SlackId
    team: str
    url: str
    user_id: SlackId
    user: str


class Conversation(BaseModel):
    id: SlackId
    name: str
    is_private: bool = True


class Membership(BaseModel):
    teams: list[str] = []


class User(BaseModel):
    id: SlackId
    name: str = ""
    team_id: str | None = None
    # In an Enterprise organisation, one person can be in several workspaces.
    enterprise_user: Membership | None = None
    deleted: bool = False
    is_bot: bool = False
    is_restricted: bool = False
    is_ultra_restricted: bool = False
    is_stranger: bool = False
