"""Finds the deployments that were reported."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select, update

from darner.records.deployment import Deployment, DeploymentStatus, Doubt, Verification
from darner.store.tables.deployments import deployments
from darner.store.tables.lineage import watches

# An SDK and a pipeline often spell it differently.
_PRODUCTION = frozenset({"production", "prod"})


def newest_deployments(
    connection: Connection, *which: ColumnElement[bool], limit: int = 1
) -> list[Deployment]:
    """The latest to start comes first."""
    order = deployments.c.started_at.desc(), deployments.c.id.desc()
    found = select(deployments).where(*which).order_by(*order).limit(limit)
    return [_deployment(row) for row in connection.execute(found)]


def deployed_to(resource_id: str, *environments: str) -> ColumnElement[bool]:
    names = {*environments, *(_PRODUCTION if _PRODUCTION.intersection(environments) else ())}
    return (deployments.c.resource_id == resource_id) & deployments.c.environment.in_(names)


def wake_watches(connection: Connection, resource_id: str, now: float) -> None:
    """Has the resource's merged fixes looked for again: those that wait, or caused an error."""
    is_open = (watches.c.waiting > "") | watches.c.regressed_at.is_not(None)
    own = update(watches).filter_by(resource_id=resource_id)
    connection.execute(own.where(is_open).values(next_check_at=now))


def _deployment(row: Row[Any]) -> Deployment:
    named: dict[str, Any] = {
        "status": DeploymentStatus(row.status),
        "verification": Verification(row.verification),
        "doubt": row.doubt and Doubt(row.doubt),
    }
    return Deployment(**(row._asdict() | named))
