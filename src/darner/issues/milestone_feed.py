"""Hands each milestone once to each reader, such as notifications."""

from sqlalchemy import Connection, bindparam, exists, func, select, update

from darner.issues.milestones import Milestone, all_milestones, milestone_from
from darner.store.bulk import write_rows
from darner.store.database import put, upsert
from darner.store.tables.milestones import milestone_readers as readers
from darner.store.tables.milestones import milestones

# Intake waits while the reader's transaction runs.
AT_ONCE = 500
# The row of `readers` that holds the last position given. Its lock makes readers take turns.
_LAST = "*"

_UNPLACED = milestones.c.position.is_(None)
_PLACE = update(milestones).where(milestones.c.number == bindparam("milestone"))


def has_unread(connection: Connection, reader: str) -> bool:
    """One indexed read, for a job to make before it takes the write lock."""
    read = select(readers.c.position).filter_by(name=reader).scalar_subquery()
    ahead = exists().where(milestones.c.position > func.coalesce(read, 0))
    return bool(connection.scalar(select(exists().where(_UNPLACED) | ahead)))


def take_unread(connection: Connection, reader: str) -> list[Milestone]:
    """The next few, in order. They count as read once the caller's transaction commits."""
    _place_committed(connection)
    read = connection.scalar(select(readers.c.position).filter_by(name=reader)) or 0
    ahead = all_milestones().where(milestones.c.position > read).order_by(milestones.c.position)
    rows = connection.execute(ahead.limit(AT_ONCE)).all()
    if rows:
        put(connection, readers, name=reader, position=rows[-1].position)
    return [milestone_from(row) for row in rows]


def _place_committed(connection: Connection) -> None:
    """A row that commits late gets a late position, so no reader has passed it."""
    counter = upsert(connection, readers).values(name=_LAST, position=0)
    locked = counter.on_conflict_do_update(index_elements=["name"], set_={"name": _LAST})
    last = connection.execute(locked.returning(readers.c.position)).scalar_one()
    # Only a row that is being deleted is locked.
    unplaced = select(milestones.c.number).where(_UNPLACED).with_for_update(skip_locked=True)
    numbers = connection.scalars(unplaced.order_by(milestones.c.number).limit(AT_ONCE))
    places = [{"milestone": one, "position": at} for at, one in enumerate(numbers, last + 1)]
    write_rows(connection, _PLACE, places)
    put(connection, readers, name=_LAST, position=last + len(places))
