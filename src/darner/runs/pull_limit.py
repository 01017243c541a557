"""The caps on fixes that wait for a project's people, so that darner does not bury them."""

from collections import Counter
from collections.abc import Collection

from sqlalchemy import Connection, func, select

from darner.projects.links import links_of
from darner.projects.settings import settings_of_each
from darner.records.pulls import PullState
from darner.records.statuses import Autonomy, Channel, Publication, RunStatus, RunTrigger
from darner.records.ways import WAYS, Mode, Way
from darner.store.database import among
from darner.store.tables.issues import issues
from darner.store.tables.pull_requests import pull_requests
from darner.store.tables.runs import runs

_BY = (runs.c.project_id, issues.c.channel)
_COUNTED = select(func.count(), *_BY).join_from(runs, issues, issues.c.id == runs.c.issue_id)
_OPENED = (
    _COUNTED.add_columns(pull_requests.c.repository)
    .join(pull_requests, pull_requests.c.run_id == runs.c.id)
    .where(pull_requests.c.state == PullState.OPEN)
    .group_by(*_BY, pull_requests.c.repository)
)
_UNAPPROVED = _COUNTED.where(
    runs.c.status == RunStatus.AWAITING_APPROVAL, runs.c.trigger != RunTrigger.REVISION
).group_by(*_BY)


class PullCaps:
    """Read in four queries for any number of projects, since the queue asks at every turn."""

    def __init__(self, connection: Connection, project_ids: Collection[str]) -> None:
        self._settings = settings_of_each(connection, project_ids)
        self._links = links_of(connection, project_ids)
        opened = _OPENED.where(among(connection, pull_requests.c.project_id, project_ids))
        unapproved = _UNAPPROVED.where(among(connection, runs.c.project_id, project_ids))
        self._opened, self._unapproved = (
            Counter({tuple(row[1:]): row[0] for row in connection.execute(query)})
            for query in (opened, unapproved)
        )

    def is_full(self, project_id: str, way: Way, *, drafts: bool = True) -> bool:
        """A draft that awaits approval counts, or a public repository would have no cap."""
        link, settings = self._links.get(project_id), self._settings.get(project_id)
        if link is None or settings is None:
            return False
        rivals = _rivals(way)
        opens_none = settings.autonomy is Autonomy.DIAGNOSE_ONLY
        if opens_none or settings.publication is Publication.SHADOW:
            return False
        waiting = sum(self._opened[project_id, one, link.repository_key] for one in rivals)
        if drafts:
            waiting += sum(self._unapproved[project_id, one] for one in rivals)
        limits = settings.code_quality if way.mode is Mode.CODE_QUALITY else settings
        return waiting >= limits.max_open_pull_requests


def is_full(connection: Connection, project_id: str, way: Way, *, drafts: bool = True) -> bool:
    return PullCaps(connection, [project_id]).is_full(project_id, way, drafts=drafts)


def _rivals(way: Way) -> list[Channel]:
    """Each mode has a cap of its own, and scanners' fixes never keep a live one out."""
    return [
        channel
        for channel, other in WAYS.items()
        if other.mode is way.mode and other.in_background <= way.in_background
    ]
