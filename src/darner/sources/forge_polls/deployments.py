"""Records the deployments that a forge says have succeeded."""

from dataclasses import asdict

from sqlalchemy import Connection, select

from darner.forges.interface import Forge, PermissionMissing, Rejected
from darner.forges.records import ForgeDeployment
from darner.issues.deploys.verification import FIRST_RETRY, fetch_and_verify
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.projects.resources import resources_of
from darner.projects.settings import settings_of
from darner.records.deployment import Deployment, DeploymentStatus, Doubt
from darner.store.columns import new_id
from darner.store.database import upsert
from darner.store.tables.deployments import deployments


def poll_deployments(instance: Instance, forge: Forge, link: Link) -> bool:
    """False when the forge refuses to list them, which costs a request each time."""
    with instance.database.read() as connection:
        environments = settings_of(connection, link.project_id).environments
    try:
        found = [one for name in environments for one in forge.deployments(name)]
    except (PermissionMissing, Rejected):
        return False
    with instance.database.read() as connection:
        new = _unrecorded(connection, link.project_id, found, instance.now()) if found else []
    if new:
        with instance.database.write() as connection:
            rows = [asdict(one) for one in new]
            connection.execute(upsert(connection, deployments).on_conflict_do_nothing(), rows)
        fetch_and_verify(instance, new)
    return True


def _unrecorded(
    connection: Connection, project_id: str, found: list[ForgeDeployment], now: float
) -> list[Deployment]:
    column = deployments.c
    recorded = select(column.resource_id, column.forge_id).filter_by(project_id=project_id)
    known = set(connection.execute(recorded.where(column.forge_id.in_(one.id for one in found))))
    return [
        Deployment(
            id=new_id(),
            project_id=project_id,
            resource_id=resource_id,
            environment=one.environment.lower(),
            status=DeploymentStatus.LIVE,
            reported_by="forge",
            started_at=min(one.started_at.timestamp(), now),
            finished_at=min(one.succeeded_at.timestamp(), now),
            commit_sha=one.commit,
            trusted=True,
            forge_id=one.id,
            doubt=Doubt.PENDING,
            verify_at=now + FIRST_RETRY,
        )
        for resource_id in _deployed_resources(connection, project_id)
        for one in found
        if (resource_id, one.id) not in known
    ]


def _deployed_resources(connection: Connection, project_id: str) -> list[str]:
    """A forge names no resource. Among several, one that reports its own deploys is left out."""
    ids = [resource.id for resource in resources_of(connection, project_id)]
    reported = select(deployments.c.resource_id).filter_by(project_id=project_id, forge_id=None)
    own = set(connection.scalars(reported.distinct())) if len(ids) > 1 else set()
    return [one for one in ids if one not in own]
