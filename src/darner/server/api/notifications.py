"""The Slack channels and webhooks that a project's notifications go to."""

from fastapi import APIRouter
from pydantic import Field

from darner.delivery.notifications import destinations
from darner.delivery.notifications.destinations import (
    AddedDestination,
    NewDestination,
    NotificationDestination,
)
from darner.delivery.notifications.sending import send_test
from darner.projects.access import Right, authorise
from darner.projects.fields import Uuid
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import Answer, ProjectBody, WholeList

router = APIRouter(prefix="/notification-destinations", tags=["notifications"])


class SentTest(Answer):
    delivered: bool
    error: str | None = Field(description="Why it was not delivered.")


@router.get("")
def list_notification_destinations(
    instance: TheInstance, caller: TheCaller, project_id: Uuid
) -> WholeList[NotificationDestination]:
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
        return WholeList(data=destinations.destinations_of(connection, project_id))


@router.post("", status_code=201)
def add_notification_destination(
    instance: TheInstance, caller: TheCaller, new: NewDestination
) -> AddedDestination:
    """Only the instance's owner may name a private address, or one that is not https."""
    return destinations.add_destination(instance, caller, new)


@router.post("/{destination_id}/test")
def send_test_notification(
    instance: TheInstance, caller: TheCaller, destination_id: Uuid, body: ProjectBody
) -> SentTest:
    """Waits for the destination's answer. If it is good, what waits for it is tried at once."""
    error = send_test(instance, caller, body.project_id, destination_id)
    return SentTest(delivered=error is None, error=error)


@router.delete("/{destination_id}", status_code=204)
def remove_notification_destination(
    instance: TheInstance, caller: TheCaller, project_id: Uuid, destination_id: Uuid
) -> None:
    with instance.database.write() as connection:
        now = instance.now()
        destinations.remove_destination(connection, caller, project_id, destination_id, now)
