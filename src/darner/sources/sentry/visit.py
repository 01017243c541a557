"""One poll of one connection: what its steps share."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, and_, func, select, update

from darner.projects.instance import Instance
from darner.projects.projects import lock_project
from darner.records.times import MINUTE
from darner.sources.json_api import Failure
from darner.sources.sentry.dialects import Dialect
from darner.store.tables.issues import issues
from darner.store.tables.sentry import sentry_connections, sentry_issues, sentry_links

AnyRow = Row[*tuple[Any, ...]]

# A poll that has saved nothing for this long is taken to have died with its process.
LEASE_SECONDS = 3 * MINUTE
_STEP_SECONDS = 20
_RETRY_SECONDS = 10 * MINUTE
# No answer, or one that every other issue would get too.
_GENERAL_STATUSES = (0, 401, 403, 429)
_linked = issues.alias("linked")


class Superseded(Exception):
    """The connection was removed or made again while it was being polled."""


@dataclass
class Visit:
    """`connected` is the connection's row. `unfinished` says that a bound left work undone."""

    instance: Instance
    connected: AnyRow
    there: Dialect
    unfinished: bool = False
    failures: list[Failure] = field(default_factory=list)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        own = update(sentry_connections).filter_by(id=self.connected.id)
        renewal = own.filter_by(sealed_token=self.connected.sealed_token).values(
            not_before=self.instance.now() + LEASE_SECONDS
        )
        with self.instance.database.write() as connection:
            lock_project(connection, self.connected.project_id)
            if not connection.execute(renewal).rowcount:
                raise Superseded
            yield connection

    def rows(self, query: Select[*tuple[Any, ...]]) -> list[AnyRow]:
        with self.instance.database.read() as connection:
            return list(connection.execute(query))

    def known(self, *sentry_ids: str) -> ColumnElement[bool]:
        """Picks these rows of `sentry_issues`, or with no id all of the connection's."""
        own = sentry_issues.c.connection_id == self.connected.id
        return and_(own, sentry_issues.c.sentry_id.in_(sentry_ids)) if sentry_ids else own

    def save(self, connection: Connection, sentry_id: str, **values: Any) -> None:
        connection.execute(update(sentry_issues).where(self.known(sentry_id)).values(values))

    def save_connection(self, connection: Connection, **values: Any) -> None:
        own = update(sentry_connections).filter_by(id=self.connected.id)
        connection.execute(own.values(values))

    def link_key(self, sentry_id: str) -> dict[str, str]:
        return {"connection_id": self.connected.id, "sentry_id": sentry_id}

    def in_time(self, sentry_ids: list[str], most: int) -> Iterator[str]:
        """As many as one step of a poll may take."""
        deadline = time.monotonic() + _STEP_SECONDS
        for done, sentry_id in enumerate(sentry_ids):
            if done == most or time.monotonic() > deadline:
                self.unfinished = True
                return
            yield sentry_id

    @contextmanager
    def alone(self, sentry_id: str) -> Iterator[None]:
        """An issue that the server fails on is put off, so that it holds up no other."""
        try:
            yield
        except Failure as failure:
            is_general = failure.status in _GENERAL_STATUSES or failure.retry_after
            if not is_general or not failure.status:
                with self.write() as connection:
                    self.save(connection, sentry_id, retry_at=self.instance.now() + _RETRY_SECONDS)
            if is_general:
                raise
            self.failures.append(failure)


def links_of(connection_id: str, *columns: Any) -> Select[*tuple[Any, ...]]:
    """A connection's links, each joined to its issue there and to the one that it leads to here."""
    return (
        select(*columns)
        .select_from(sentry_links)
        .join(sentry_issues)
        .join(_linked, _linked.c.id == sentry_links.c.issue_id)
        .join(issues, issues.c.id == func.coalesce(_linked.c.merged_into, _linked.c.id))
        .where(sentry_links.c.connection_id == connection_id)
    )
