"""An issue's stored events as JSON. They were scrubbed, but a secret may have been set since."""

import math
from dataclasses import asdict
from typing import Any

from darner.fixing.hiding import HIDDEN, hide_fields
from darner.issues.events.samples import sampled_events
from darner.issues.lookup import find_issue
from darner.projects.instance import Instance
from darner.projects.secrets import redactor_for
from darner.proof.views import Json
from darner.records.event import Event
from darner.records.times import iso
from darner.redaction.redactor import Redactor


def sample_views(instance: Instance, issue_id: str) -> list[Json]:
    """Newest first."""
    with instance.database.read() as connection:
        issue = find_issue(connection, issue_id)
        events = sampled_events(connection, issue.id)
    redactor = redactor_for(instance, issue.project_id)
    return [event_view(event, redactor) for event in reversed(events)]


def event_view(event: Event, redactor: Redactor) -> Json:
    view = asdict(event) | {"request": _program_data(event.request, redactor)}
    for frame in (frame for raised in view["chain"] for frame in raised["frames"]):
        frame["variables"] = _program_data(frame["variables"], redactor)
    return {**hide_fields(view, redactor), "time": iso(event.time or 0)}


def _program_data(value: Any, redactor: Redactor) -> Any:
    """A program chose these names and numbers, so they can be secrets, or not fit in JSON."""
    if isinstance(value, dict):
        return {
            HIDDEN if redactor.holds_secret(str(name)) else name: _program_data(item, redactor)
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_program_data(item, redactor) for item in value]
    if isinstance(value, int | float) and redactor.holds_secret(str(value)):
        return HIDDEN
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
