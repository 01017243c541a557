"""The keys that a project's events come in by, and their DSNs."""

import secrets
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select, update

from darner.records.refusals import NotFound
from darner.store.tables.projects import intake_keys, projects, resources


@dataclass(frozen=True)
class IntakeKey:
    key: str
    dsn: str
    resource: str
    # Anyone can read it from a page, so its issues count as public.
    browser: bool
    created_at: float


def add_key(
    connection: Connection, project_id: str, resource_id: str, now: float, *, browser: bool
) -> str:
    key = secrets.token_hex(16)
    connection.execute(
        insert(intake_keys).values(
            key=key, project_id=project_id, resource_id=resource_id, browser=browser, created_at=now
        )
    )
    return key


def key_name(key: str) -> str:
    """Enough to tell it from the others, and too little to send an event with."""
    return key[:8]


def keys_of(connection: Connection, project_id: str, public_url: str) -> list[IntakeKey]:
    """Those that work, oldest first."""
    number = connection.scalar(select(projects.c.number).filter_by(id=project_id))
    scheme, _, place = public_url.partition("://")
    live = (
        select(intake_keys.c.key, resources.c.name, intake_keys.c.browser, intake_keys.c.created_at)
        .join_from(intake_keys, resources)
        .where(intake_keys.c.project_id == project_id, intake_keys.c.revoked_at.is_(None))
        .order_by(intake_keys.c.created_at, intake_keys.c.key)
    )
    return [
        IntakeKey(key, f"{scheme}://{key}@{place}/{number}", resource, browser, created_at)
        for key, resource, browser, created_at in connection.execute(live)
    ]


def revoke_key(connection: Connection, project_id: str, key: str, now: float) -> None:
    live = update(intake_keys).filter_by(project_id=project_id, key=key, revoked_at=None)
    if not connection.execute(live.values(revoked_at=now)).rowcount:
        raise NotFound("The project has no such key.", "See `darner project key list`.")
