"""Records a few events at once, and moves those of a merged issue."""

from collections.abc import Iterable

from sqlalchemy import Connection, update

from darner.errors.arrivals import arrival_of
from darner.issues.events.occurrences import Sender
from darner.issues.events.recorder import Dropped, Outcome, Recorder, Sent
from darner.issues.events.samples import move_samples
from darner.projects.instance import Instance
from darner.records.event import Event
from darner.records.problem import Problem
from darner.records.statuses import Channel
from darner.store.tables.events import events, issue_keys


def record_all(instance: Instance, sender: Sender, all_events: Iterable[Event]) -> list[Outcome]:
    recorder = Recorder(instance)
    outcomes = recorder.record([Sent(sender, arrival_of(event)) for event in all_events])
    recorder.keep_latest()
    return outcomes


def record_event(
    instance: Instance,
    project_id: str,
    resource_id: str,
    event: Event,
    channel: Channel,
    *,
    public: bool = False,
) -> str:
    """The id of its issue. No cap applies."""
    [outcome] = record_all(instance, Sender(project_id, resource_id, channel, public), [event])
    if isinstance(outcome, Dropped):
        raise Problem("The event could not be recorded.", "See the server's log.")
    return outcome.issue_id


def move_events(connection: Connection, from_issue_id: str, to_issue_id: str) -> None:
    """With their samples, and the keys that later events come by. No issue's row is changed."""
    for table in (issue_keys, events):
        moving = update(table).filter_by(issue_id=from_issue_id)
        connection.execute(moving.values(issue_id=to_issue_id))
    move_samples(connection, from_issue_id, to_issue_id)
