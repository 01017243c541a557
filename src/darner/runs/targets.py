"""The pull request that a run's fix is for, where that is someone else's."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, insert, select, update

from darner.records.pulls import Delivery, Target
from darner.store.database import among
from darner.store.tables.told import run_targets


class RunTarget(BaseModel):
    number: int
    branch: str
    head: str = Field(description="The commit that was reviewed.")
    asked_for: Delivery
    commit: str | None = Field(description="The one that darner added to the branch.")
    why_stacked: str | None = Field(description="Why a commit that was asked for was not made.")


def add_target(connection: Connection, run_id: str, target: Target) -> None:
    row = {"number": target.number, "branch": target.branch, "head": target.head}
    connection.execute(insert(run_targets).values(run_id=run_id, asked_for=target.delivery, **row))


def target_of(connection: Connection, run_id: str) -> Target | None:
    """With the delivery as it now stands."""
    row = connection.execute(select(run_targets).filter_by(run_id=run_id)).first()
    return Target(row.number, row.branch, row.head, _delivery(row._asdict())) if row else None


def note_target(connection: Connection, run_id: str, **columns: str) -> None:
    connection.execute(update(run_targets).filter_by(run_id=run_id).values(columns))


def targets_of(connection: Connection, run_ids: Collection[str]) -> dict[str, dict[str, Any]]:
    """For each run that has one, its `delivery` and `target`."""
    own = select(run_targets).where(among(connection, run_targets.c.run_id, run_ids))
    rows = [row._asdict() for row in connection.execute(own)]
    return {row.pop("run_id"): {"delivery": _delivery(row), "target": row} for row in rows}


def _delivery(row: dict[str, Any]) -> Delivery:
    return Delivery.STACKED if row["why_stacked"] else Delivery(row["asked_for"])
