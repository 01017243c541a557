"""Whose events an intake key brings."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, select

from darner.issues.events.occurrences import Sender
from darner.records.statuses import Channel
from darner.store.tables.projects import intake_keys, projects, resources


@dataclass(frozen=True)
class Key:
    """`resources` are the ids by name of those that the key may send for."""

    key: str
    project_id: str
    project_number: int
    resource_id: str
    browser: bool
    resources: Mapping[str, str]

    def sender(self, channel: Channel, service: str | None = None) -> Sender:
        resource_id = self.resources.get(service or "", self.resource_id)
        return Sender(self.project_id, resource_id, channel, self.browser, self.key)


def live_key(connection: Connection, text: str) -> Key | None:
    """None for one that is unknown or revoked."""
    row = connection.execute(
        select(intake_keys, projects.c.number)
        .join(projects, projects.c.id == intake_keys.c.project_id)
        .where(intake_keys.c.key == text, intake_keys.c.revoked_at.is_(None))
    ).first()
    if row is None:
        return None
    own = select(resources.c.name, resources.c.id)
    own = own.filter_by(project_id=row.project_id, deleted_at=None)
    named = {} if row.browser else dict(connection.execute(own).all())
    return Key(text, row.project_id, row.number, row.resource_id, row.browser, named)
