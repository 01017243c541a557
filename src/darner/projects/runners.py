"""The instance's sandbox runners: who they are, and whether jobs go to them."""

import secrets
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Row, delete, func, select

from darner.projects.access import Caller, require_operator
from darner.projects.audit import audit
from darner.projects.configuration import Configuration
from darner.projects.fields import Moment, Uuid
from darner.projects.instance import Instance
from darner.projects.instance_settings import forget_setting, keep_setting, setting
from darner.projects.people.tokens import PREFIX, digest
from darner.records.refusals import Conflict, NotFound, Unauthenticated
from darner.store.bells import ringing
from darner.store.columns import new_id
from darner.store.database import upsert
from darner.store.tables.runners import runner_calls, runners

MAX_RUNNERS = 500
# Set with the first runner. It outlives the last, so that removing one moves no code to a server.
_IN_USE = "runners_in_use"

Status = Literal["online", "stopping", "offline"]


class Runner(BaseModel):
    id: Uuid
    name: str
    status: Status
    jobs: int = Field(description="Those that it runs, and those that wait for a slot.")
    slots: int | None = Field(description="How many jobs it runs at once.")
    sandbox: str | None
    runs_images: bool
    version: str | None
    created_at: Moment
    seen_at: Moment | None


class AddedRunner(Runner):
    token: str = Field(description="It is not shown again.")
    server_url: str = Field(description="The address that the runner connects to.")


def uses_runners(connection: Connection, configuration: Configuration) -> bool:
    """While it does, no command of a repository's runs on a server or a worker."""
    return configuration.sandbox == "runners" or bool(setting(connection, _IN_USE))


def count_online(connection: Connection, now: float) -> int:
    return connection.scalar(select(func.count()).where(_is_online(now))) or 0


def lacks_runner(connection: Connection, configuration: Configuration, now: float) -> bool:
    return uses_runners(connection, configuration) and not count_online(connection, now)


def runners_of(connection: Connection, now: float) -> list[Runner]:
    own = runner_calls.c.runner_id == runners.c.id
    jobs = select(func.count()).where(own, runner_calls.c.wanted_until > now).scalar_subquery()
    found = select(runners, jobs.label("jobs"), _is_online(now).label("is_online"))
    rows = connection.execute(found.order_by(runners.c.name))
    return [Runner(**row._asdict(), status=_status(row, now)) for row in rows]


def _is_online(now: float) -> ColumnElement[bool]:
    return (runners.c.alive_until > now) & ~runners.c.stopping


def _status(row: Row[Any], now: float) -> Status:
    return "online" if row.is_online else "stopping" if row.alive_until > now else "offline"


def add_runner(
    instance: Instance, connection: Connection, caller: Caller, name: str
) -> AddedRunner:
    """A runner reads every project's code and is believed about every proof."""
    require_operator(caller)
    now = instance.now()
    if len(runners_of(connection, now)) >= MAX_RUNNERS:
        raise Conflict(f"The instance has {MAX_RUNNERS} runners.", "Remove one first.")
    runner_id, token = new_id(), PREFIX + secrets.token_hex(24)
    row = {"id": runner_id, "name": name, "sha256": digest(token), "created_at": now}
    adding = upsert(connection, runners).values(row).on_conflict_do_nothing()
    if not connection.scalar(adding.returning(runners.c.id)):
        raise Conflict("A runner has that name already.", "Choose another, or remove that one.")
    keep_setting(connection, _IN_USE, True)
    audit(connection, caller, "runner.add", now, target=name, target_id=runner_id)
    [added] = (one for one in runners_of(connection, now) if one.id == runner_id)
    return AddedRunner(**added.model_dump(), token=token, server_url=instance.url)


def remove_runner(instance: Instance, caller: Caller, runner_id: str) -> None:
    """Its token ends, and so do its calls: no answer of its counts from now on."""
    require_operator(caller)
    with ringing(instance.database, runner_id) as connection:
        removing = delete(runners).filter_by(id=runner_id).returning(runners.c.name)
        if (name := connection.scalar(removing)) is None:
            raise NotFound("runner not found.", "See `darner runners list`.")
        audit(connection, caller, "runner.remove", instance.now(), target=name, target_id=runner_id)


def stop_using_runners(instance: Instance, caller: Caller) -> None:
    """Commands run in the server's own sandbox again."""
    require_operator(caller)
    if instance.configuration.sandbox == "runners":
        raise Conflict("DARNER_SANDBOX is set to runners.", "Unset it, and restart darner.")
    with instance.database.write() as connection:
        was_on = forget_setting(connection, _IN_USE)
        if connection.scalar(select(runners.c.id).limit(1)):
            raise Conflict("The instance still has runners.", "Remove them first.")
        if was_on:
            audit(connection, caller, "runner.turn_off", instance.now())


def identify_runner(connection: Connection, token: str) -> str:
    """Its id."""
    found: str | None = connection.scalar(select(runners.c.id).filter_by(sha256=digest(token)))
    if found is None:
        raise unknown_runner()
    return found


def unknown_runner() -> Unauthenticated:
    return Unauthenticated(
        "The token is no runner's, or its runner was removed.",
        "The instance's owner makes one with `darner runners add`.",
    )
