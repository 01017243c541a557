"""The operator's pause switch and budgets, which hold for every project."""

from pydantic import Field, StrictBool
from sqlalchemy import Connection, select

from darner.projects.access import Caller, Right, require_operator
from darner.projects.audit import audit
from darner.projects.instance_settings import keep_setting
from darner.projects.merging import wake_merges
from darner.projects.settings import Section
from darner.records.defaults import (
    RUN_COST_USD,
    RUN_MINUTES,
    RUN_UNPRICED_TOKENS,
)
from darner.store.tables.projects import instance_settings


class Controls(Section):
    """A model with no known price is held to the limits on tokens. A day is a UTC day."""

    paused: StrictBool = False
    run_cost_usd: float = Field(default=RUN_COST_USD, gt=0, le=10_000)
    daily_cost_usd: float = Field(default=20.0, ge=0, le=1_000_000)
    run_unpriced_tokens: int = Field(default=RUN_UNPRICED_TOKENS, ge=10_000, le=10**9)
    daily_unpriced_tokens: int = Field(default=2_500_000, ge=0, le=10**12)
    run_minutes: float = Field(default=RUN_MINUTES, gt=0, le=1440)


_SAVED = select(instance_settings).where(instance_settings.c.name.in_(Controls.model_fields))


def controls_of(connection: Connection) -> Controls:
    return Controls.model_validate({row.name: row.value for row in connection.execute(_SAVED)})


def change_controls(
    connection: Connection, caller: Caller, change: Controls, now: float
) -> Controls:
    """Saves the fields that `change` was given. A script may pause; the rest takes a person."""
    given = change.model_dump(exclude_unset=True)
    require_operator(caller, Right.CONFIGURE if given == {"paused": True} else Right.AUTHORISE)
    before = controls_of(connection).model_dump()
    for name, value in given.items():
        keep_setting(connection, name, value)
    if "paused" in given:
        wake_merges(connection)
    if given.get("paused", before["paused"]) != before["paused"]:
        audit(connection, caller, "instance.pause" if given["paused"] else "instance.resume", now)
    budgets = before | change.model_dump(exclude_unset=True, exclude={"paused"})
    audit(connection, caller, "budget.change", now, before=before, after=budgets)
    return controls_of(connection)
