"""Takes the errors that `darner logs send` finds."""

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, ConfigDict, Field

from darner.errors.arrivals import MAX_EVENT_VALUES
from darner.errors.formats.values import is_crowded
from darner.issues.events.logs import LogReceipt, record_log
from darner.projects.access import Right, authorise
from darner.projects.fields import Name, Uuid
from darner.projects.resources import find_resource
from darner.records.event import Event
from darner.records.refusals import TooLarge
from darner.server.api.context import TheCaller, TheInstance

MAX_BODY = 4 * 2**20
BODY_LIMITS = {"/v1/logs": MAX_BODY}
MAX_VALUES = 3 * MAX_EVENT_VALUES

router = APIRouter(tags=["intake"])


class LogBatch(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=MAX_BODY)

    project_id: Uuid
    resource: Name | None = Field(None, description="Its name or id, if there are several.")
    events: list[Event] = Field(max_length=500)


async def _refuse_crowded(request: Request) -> None:
    """Bounds all of the events' lists together, before a record is built for any item."""
    if is_crowded(await request.body(), MAX_VALUES):
        raise TooLarge(
            f"The body holds over {MAX_VALUES:,} values and lines.", "Send less at once."
        )


@router.post("/logs", dependencies=[Depends(_refuse_crowded)])
def send_log_events(instance: TheInstance, caller: TheCaller, batch: LogBatch) -> LogReceipt:
    """Events are on disk when this answers. One that has an `id` can safely be sent again."""
    with instance.database.read() as connection:
        authorise(connection, caller, batch.project_id, Right.REPORT)
        resource = find_resource(connection, batch.project_id, batch.resource)
    return record_log(instance, batch.project_id, resource.id, batch.events)
