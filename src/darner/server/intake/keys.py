"""Says whose an intake key is, and asks the database about each at most once a second."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from darner.issues.events.occurrences import Sender
from darner.projects.instance import Instance
from darner.records.refusals import Forbidden, Unavailable
from darner.records.statuses import Channel
from darner.store.tables.projects import intake_keys, projects, resources

FRESH_SECONDS = 1.0
_KEY = re.compile(r"[0-9a-f]{32}")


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


class Keys:
    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._known: dict[str, tuple[Key, float]] = {}
        self._refreshing: set[str] = set()

    async def find(self, text: str) -> Key:
        key, read_at = self._known.get(text, (None, 0.0))
        now = self._instance.now()
        # While one request asks the database, the others go by the last answer.
        if key and 0 <= now - read_at < FRESH_SECONDS * (2 if text in self._refreshing else 1):
            return key
        self._refreshing.add(text)
        try:
            key = await run_in_threadpool(self._read, text) if _KEY.fullmatch(text) else None
        except Unavailable:
            # The cause can name the database's host, and the sender may be a stranger.
            raise Unavailable("The key cannot be checked.", "Try again.", retry_after=5) from None
        finally:
            self._refreshing.discard(text)
        if key is None:
            self._known.pop(text, None)
            raise Forbidden("The key is unknown or revoked.", "Copy the project's DSN again.")
        self._known[text] = key, now
        return key

    def _read(self, text: str) -> Key | None:
        with self._instance.database.read() as connection:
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
