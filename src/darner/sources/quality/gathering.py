"""Gathers a project's production deploys into its one waiting scan."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from darner.projects.instance import Instance
from darner.projects.links import link_of
from darner.projects.projects import lock_project
from darner.projects.quality_starts import quality_since
from darner.projects.settings import settings_of
from darner.records.deployment import DeploymentStatus, Verification
from darner.records.times import DAY, MINUTE
from darner.sources.quality.states import ScanStatus
from darner.store.columns import new_id
from darner.store.tables.deployments import deployments
from darner.store.tables.projects import repository_links
from darner.store.tables.quality_starts import quality_starts
from darner.store.tables.scans import scan_deploys, scans

GATHER_SECONDS = 5 * MINUTE
# How long before the last scan a deploy may have begun: its commit can take a week to verify.
_LOOK_BACK = 8 * DAY

ScanRow = Row[*tuple[Any, ...]]

IS_UNFINISHED = scans.c.due_at.is_not(None)
# Code Quality has been on, for the same link, ever since the scan was asked for.
IS_WANTED = (
    select(quality_starts.c.project_id)
    .join(repository_links, repository_links.c.project_id == quality_starts.c.project_id)
    .where(
        quality_starts.c.project_id == scans.c.project_id,
        quality_starts.c.since <= scans.c.requested_at,
        repository_links.c.id == scans.c.link_id,
    )
    .exists()
)
_CONCERNED = select(quality_starts.c.project_id).union(
    select(scans.c.project_id).where(IS_UNFINISHED)
)


def gather_deploys(instance: Instance) -> None:
    """Periodic. With Code Quality off everywhere, it costs one read."""
    with instance.database.read() as connection:
        concerned = [
            project_id
            for project_id in connection.scalars(_CONCERNED).all()
            if connection.scalar(select(scans.c.id).where(_unwanted(project_id)))
            or _new_deploys(connection, project_id)
        ]
    for project_id in concerned:
        with instance.database.write() as connection:
            lock_project(connection, project_id)
            _drop_unwanted(connection, project_id, instance.now())
            _gather(connection, project_id)


def live_in_production(connection: Connection, project_id: str) -> ColumnElement[bool]:
    return (
        (deployments.c.project_id == project_id)
        & (deployments.c.status == DeploymentStatus.LIVE)
        & deployments.c.environment.in_(settings_of(connection, project_id).environments)
    )


def _unwanted(project_id: str) -> ColumnElement[bool]:
    return (scans.c.project_id == project_id) & IS_UNFINISHED & ~IS_WANTED


def _drop_unwanted(connection: Connection, project_id: str, now: float) -> None:
    """One that began stays on record, since it may have spent."""
    connection.execute(delete(scans).where(_unwanted(project_id), scans.c.claims == 0))
    ending = {"status": ScanStatus.CANCELLED, "completed_at": now, "due_at": None}
    ended = update(scans).where(_unwanted(project_id)).values(waiting_reason=None, **ending)
    connection.execute(ended)


def _new_deploys(connection: Connection, project_id: str) -> dict[str, float]:
    """When each went live, by id."""
    since, link = quality_since(connection, project_id), link_of(connection, project_id)
    if since is None or link is None:
        return {}
    new = select(deployments.c.id, deployments.c.finished_at).where(
        live_in_production(connection, project_id),
        deployments.c.started_at > max(since, _last_request(connection, project_id)) - _LOOK_BACK,
        deployments.c.finished_at >= since,
        deployments.c.link_id == link.id,
        deployments.c.verification != Verification.NONE,
        ~select(scan_deploys).where(scan_deploys.c.deployment_id == deployments.c.id).exists(),
    )
    return {row.id: row.finished_at for row in connection.execute(new)}


def _gather(connection: Connection, project_id: str) -> None:
    """Deploys that come while a scan runs are gathered once it has ended."""
    own = select(scans).filter_by(project_id=project_id).where(IS_UNFINISHED)
    scan = connection.execute(own.with_for_update()).first()
    new = _new_deploys(connection, project_id)
    if not new or (scan and scan.status == ScanStatus.RUNNING):
        return
    scan_id = scan.id if scan else _add_scan(connection, project_id, min(new.values()))
    rows = [{"deployment_id": one, "scan_id": scan_id} for one in new]
    connection.execute(insert(scan_deploys), rows)


def _add_scan(connection: Connection, project_id: str, went_live: float) -> str:
    link = link_of(connection, project_id)
    assert link
    connection.execute(
        insert(scans).values(
            id=(scan_id := new_id()),
            project_id=project_id,
            link_id=link.id,
            repository_id=link.repository_id,
            status=ScanStatus.WAITING,
            roots=[],
            # Never before the last scan's, so that lists show it first.
            requested_at=max(went_live, _last_request(connection, project_id) + 0.001),
            due_at=went_live + GATHER_SECONDS,
        )
    )
    return scan_id


def _last_request(connection: Connection, project_id: str) -> float:
    latest = select(func.max(scans.c.requested_at)).where(scans.c.project_id == project_id)
    return connection.scalar(latest) or 0
