"""The caps on fixes that wait for a project's people, so that darner does not bury them."""

from sqlalchemy import Connection, func, select

from darner.projects.links import link_of
from darner.projects.settings import settings_of
from darner.records.pulls import PullState
from darner.records.statuses import Autonomy, Channel, Publication, RunStatus, RunTrigger
from darner.records.ways import WAYS, Mode, Way
from darner.store.tables.issues import issues
from darner.store.tables.pull_requests import pull_requests
from darner.store.tables.runs import runs


def is_full(connection: Connection, project_id: str, way: Way, *, drafts: bool = True) -> bool:
    """A draft that awaits approval counts, or a public repository would have no cap."""
    settings, link = settings_of(connection, project_id), link_of(connection, project_id)
    opens_none = settings.autonomy is Autonomy.DIAGNOSE_ONLY
    if link is None or opens_none or settings.publication is Publication.SHADOW:
        return False
    counted = select(func.count()).select_from(runs).join(issues, issues.c.id == runs.c.issue_id)
    counted = counted.where(runs.c.project_id == project_id, issues.c.channel.in_(_rivals(way)))
    opened = counted.join(pull_requests, pull_requests.c.run_id == runs.c.id).where(
        pull_requests.c.project_id == project_id,
        pull_requests.c.repository == link.repository_key,
        pull_requests.c.state == PullState.OPEN,
    )
    unapproved = counted.where(
        runs.c.status == RunStatus.AWAITING_APPROVAL, runs.c.trigger != RunTrigger.REVISION
    )
    counts = (opened, unapproved) if drafts else (opened,)
    limits = settings.code_quality if way.mode is Mode.CODE_QUALITY else settings
    waiting = sum(connection.execute(count).scalar_one() for count in counts)
    return waiting >= limits.max_open_pull_requests


def _rivals(way: Way) -> list[Channel]:
    """Each mode has a cap of its own, and scanners' fixes never keep a live one out."""
    return [
        channel
        for channel, other in WAYS.items()
        if other.mode is way.mode and other.in_background <= way.in_background
    ]
