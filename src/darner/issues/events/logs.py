"""Records the errors that a client has found in a log."""

from collections.abc import Sequence
from dataclasses import dataclass

from darner.issues.events.counting import Counted
from darner.issues.events.occurrences import Sender
from darner.issues.events.recorder import Dropped
from darner.issues.events.recording import record_all
from darner.projects.instance import Instance
from darner.records.event import Event
from darner.records.statuses import Channel


@dataclass(frozen=True)
class LogReceipt:
    counted: int
    # Counted before, under the same id.
    repeated: int
    # Refused: each would have made an issue past the hourly cap.
    capped: int
    unreadable: int
    issue_ids: list[str]


def record_log(
    instance: Instance, project_id: str, resource_id: str, events: Sequence[Event]
) -> LogReceipt:
    """The logs of one resource share a cap on new issues, whichever token sends them."""
    sender = Sender(project_id, resource_id, Channel.LOG, name=resource_id)
    outcomes = record_all(instance, sender, events)
    taken = [one for one in outcomes if isinstance(one, Counted)]
    repeated = sum(one.repeated for one in taken)
    return LogReceipt(
        counted=len(taken) - repeated,
        repeated=repeated,
        capped=outcomes.count(Dropped.CAPPED),
        unreadable=outcomes.count(Dropped.UNREADABLE),
        issue_ids=list(dict.fromkeys(one.issue_id for one in taken)),
    )
