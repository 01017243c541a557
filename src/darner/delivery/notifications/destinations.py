"""Adds, lists and removes the places that a project's notifications go to."""

import asyncio
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Connection, Row, delete, func, select

from darner.delivery.notifications.addresses import checked_addresses, parsed, shown_host
from darner.delivery.notifications.signing import new_secret
from darner.projects.access import Caller, Right, authorise
from darner.projects.audit import audit
from darner.projects.credentials import forget_credentials, keep_credential
from darner.projects.fields import Moment, Name, Uuid
from darner.projects.instance import Instance
from darner.projects.projects import lock_project
from darner.records.notifications import DestinationKind, Topic
from darner.records.refusals import Conflict, NotFound
from darner.store.columns import new_id
from darner.store.tables.notifications import destinations, outbox

DestinationRow = Row[*tuple[Any, ...]]


class NewDestination(BaseModel):
    model_config = ConfigDict(extra="forbid")

    project_id: Uuid
    kind: DestinationKind
    name: Name
    url: Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)] = Field(
        repr=False, description="It is never shown again."
    )
    topics: list[Topic] = Field(default=list(Topic), min_length=1, max_length=20)


class NotificationDestination(BaseModel):
    id: Uuid
    name: str
    kind: DestinationKind
    host: str
    topics: list[Topic]
    created_at: Moment
    waiting: int = Field(description="Notifications that are still to be sent.")
    dropped: int = Field(description="Notifications that darner gave up on.")
    last_sent_at: Moment | None
    last_error: str | None = Field(description="Null once a message gets through.")
    last_error_at: Moment | None
    next_send_at: Moment | None


class AddedDestination(NotificationDestination):
    signing_secret: str | None = Field(description="Of a webhook. It is never shown again.")


def add_destination(instance: Instance, caller: Caller, new: NewDestination) -> AddedDestination:
    project_id, destination_id, now = new.project_id, new_id(), instance.now()
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.AUTHORISE)
    url = parsed(new.url)
    if not caller.operator:
        asyncio.run(checked_addresses(url, may_be_private=False))
    secret = new_secret() if new.kind is DestinationKind.WEBHOOK else None
    topics = [topic for topic in Topic if topic in new.topics]
    shown = {"kind": new.kind, "host": shown_host(url), "topics": topics}
    with instance.database.write() as connection:
        lock_project(connection, project_id)
        authorise(connection, caller, project_id, Right.AUTHORISE)
        named = {"project_id": project_id, "name": new.name}
        if connection.scalar(select(destinations.c.id).filter_by(**named)):
            raise Conflict(f"There is a destination named {new.name}.", "Choose another name.")
        row = {"id": destination_id, "may_be_private": caller.operator, "created_at": now}
        connection.execute(destinations.insert().values(**row, **named, **shown))
        for part, value in (("url", new.url), ("secret", secret)):
            if value:
                name = credential_name(destination_id, part)
                keep_credential(instance, connection, name, value, project_id)
        added = find_destination(connection, project_id, destination_id)
        audit(connection, caller, "notification.add", now, **audit_target(added), after=shown)
    return AddedDestination(**added._mapping, waiting=0, signing_secret=secret)


def destinations_of(connection: Connection, project_id: str) -> list[NotificationDestination]:
    queued = select(func.count()).where(outbox.c.destination_id == destinations.c.id)
    own = select(destinations, queued.scalar_subquery().label("queued"))
    own = own.where(destinations.c.project_id == project_id).order_by(destinations.c.name)
    return [
        NotificationDestination(**row._mapping, waiting=row.queued + notices_under_way(row))
        for row in connection.execute(own)
    ]


def remove_destination(
    connection: Connection, caller: Caller, project_id: str, destination_id: str, now: float
) -> None:
    """What still waits for it is not sent."""
    authorise(connection, caller, project_id, Right.CONFIGURE)
    found = find_destination(connection, project_id, destination_id)
    connection.execute(delete(destinations).filter_by(id=found.id))
    forget_credentials(connection, credential_name(found.id, ""))
    shown = {"kind": found.kind, "host": found.host, "topics": found.topics}
    audit(connection, caller, "notification.remove", now, **audit_target(found), before=shown)


def find_destination(
    connection: Connection, project_id: str, destination_id: str
) -> DestinationRow:
    own = select(destinations).filter_by(project_id=project_id, id=destination_id)
    if (found := connection.execute(own).first()) is None:
        raise NotFound("The project has no such destination.", "See `darner notify list`.")
    return found


def notices_under_way(destination: DestinationRow) -> int:
    return len(destination.message["body"]["data"]["issues"]) if destination.message else 0


def credential_name(destination_id: str, part: str) -> str:
    return f"notifications/{destination_id}/{part}"


def audit_target(found: DestinationRow) -> dict[str, Any]:
    return {"project_id": found.project_id, "target": found.name, "target_id": found.id}
