"""The events of an issue that are kept whole: its first, its latest, and each release's first."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from darner.errors.stored import decode_stored, encode_event
from darner.records.event import Event
from darner.store.database import upsert
from darner.store.tables.events import samples

LATEST = "latest"
MAX_SAMPLES = 10
_HELD = select(*samples.c["issue_id", "slot", "time"]).where(
    samples.c.issue_id.in_(bindparam("ids"))
)


class Sample(NamedTuple):
    event_id: str
    time: float
    release: str | None
    body: bytes


def sample_of(scrubbed: Event) -> Sample:
    """The event must have an id and a time."""
    assert scrubbed.id and scrubbed.time is not None
    return Sample(scrubbed.id, scrubbed.time, scrubbed.release, encode_event(scrubbed))


def slot_of(release: str | None, deployment_id: str | None = None) -> str:
    return f"{deployment_id or 'release'} {release or ''}"


def latest_event(connection: Connection, issue_id: str) -> Event | None:
    body = connection.scalar(
        select(samples.c.body)
        .filter_by(issue_id=issue_id)
        .order_by(samples.c.time.desc(), samples.c.slot != LATEST)
        .limit(1)
    )
    return decode_stored(body) if body else None


def sampled_events(connection: Connection, issue_id: str) -> list[Event]:
    """Oldest first. Each has its id and time."""
    found = select(samples.c.body).filter_by(issue_id=issue_id)
    ordered = found.order_by(samples.c.time, samples.c.slot == LATEST)
    return [decode_stored(body) for body in connection.scalars(ordered)]


def keep_sample(connection: Connection, issue_id: str, scrubbed: Event) -> None:
    """For an issue whose events are counted elsewhere."""
    keep_samples(connection, [(issue_id, slot_of(scrubbed.release), sample_of(scrubbed))])


def keep_samples(connection: Connection, offered: Sequence[tuple[str, str, Sample]]) -> None:
    """Each is offered for an issue and a slot. Where that is taken, it may still be the latest."""
    held = _held(connection, {issue_id for issue_id, _, _ in offered})
    rows = {}
    for issue_id, wanted, sample in offered:
        times = held[issue_id]
        slot = LATEST if wanted in times else wanted
        if slot == LATEST and sample.time < max(times.values(), default=0):
            continue
        times[slot] = sample.time
        rows[issue_id, slot] = {"issue_id": issue_id, "slot": slot, **sample._asdict()}
    if rows:
        new = upsert(connection, samples)
        replacing = {name: new.excluded[name] for name in Sample._fields}
        statement = new.on_conflict_do_update(index_elements=["issue_id", "slot"], set_=replacing)
        connection.execute(statement, list(rows.values()))
    for issue_id, times in held.items():
        if surplus := _surplus(times):
            of_issue = delete(samples).filter_by(issue_id=issue_id)
            connection.execute(of_issue.where(samples.c.slot.in_(surplus)))


def move_samples(connection: Connection, from_issue_id: str, to_issue_id: str) -> None:
    """Both issues' samples compete for the slots again, in the order of their times."""
    both = samples.c.issue_id.in_([from_issue_id, to_issue_id])
    found = select(samples.c.slot, *samples.c[*Sample._fields]).where(both)
    rows = connection.execute(found.order_by(samples.c.time)).all()
    connection.execute(delete(samples).where(both))
    keep_samples(connection, [(to_issue_id, slot, Sample(*rest)) for slot, *rest in rows])


def _held(connection: Connection, issue_ids: Iterable[str]) -> dict[str, dict[str, float]]:
    """The time in each slot of each issue."""
    held: dict[str, dict[str, float]] = {issue_id: {} for issue_id in issue_ids}
    for issue_id, slot, time in connection.execute(_HELD, {"ids": list(held)}):
        held[issue_id][slot] = time
    return held


def _surplus(times: dict[str, float]) -> list[str]:
    """The first sample and the newest ones stay."""
    return sorted(times, key=times.__getitem__)[1 : 1 - MAX_SAMPLES]
