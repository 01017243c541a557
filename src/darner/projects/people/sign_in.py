"""How people get their first token: a link that works once, or the server's own folder."""

import math
import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from darner.projects.access import Caller, require_operator, require_person
from darner.projects.audit import audit
from darner.projects.instance import Instance
from darner.projects.people.members import ensure_person, person_named
from darner.projects.people.minting import USUAL_DAYS, describe_token
from darner.projects.people.revoking import forget_expired
from darner.projects.people.tokens import PREFIX, digest, identify, issue_token
from darner.records.refusals import Unauthenticated
from darner.records.times import DAY
from darner.store.tables.projects import people, sign_in_links

PATH = "/login"
CODE = rf"{PREFIX}link_[0-9a-f]{{48}}"
_LINK_LIFE = DAY
_MACHINE_LIFE = 30 * DAY


@dataclass(frozen=True)
class SignInLink:
    url: str
    expires_at: float
    # Set when the sign-in will open only this project.
    project_id: str | None


def link_url(instance: Instance, code: str) -> str:
    return f"{instance.url}{PATH}?code={code}"


def make_link(
    instance: Instance,
    connection: Connection,
    person_id: str,
    *,
    project_id: str | None = None,
    maker: Caller | None = None,
) -> SignInLink:
    """It replaces the person's unused link to the same projects."""
    code, now = f"{PREFIX}link_{secrets.token_hex(24)}", instance.now()
    whose = {"person_id": person_id, "project_id": project_id}
    horizon, made_by = (maker.horizon, maker.token_id) if maker else (math.inf, None)
    connection.execute(delete(sign_in_links).filter_by(**whose))
    expires_at, token_end = min(now + _LINK_LIFE, horizon), min(now + USUAL_DAYS * DAY, horizon)
    link = insert(sign_in_links).values(sha256=digest(code), made_by=made_by, **whose)
    connection.execute(link.values(expires_at=expires_at, token_expires_at=token_end))
    if maker:
        name = connection.scalar(select(people.c.name).filter_by(id=person_id))
        whom = {"project_id": project_id, "target": name, "target_id": person_id}
        audit(connection, maker, "link.create", now, **whom)
    return SignInLink(link_url(instance, code), expires_at, project_id)


def member_link(
    instance: Instance, connection: Connection, caller: Caller, project_id: str, person_id: str
) -> SignInLink:
    """Whoever holds a link can use it, so it opens no project that its maker doesn't own."""
    only = None if caller.operator else project_id
    return make_link(instance, connection, person_id, project_id=only, maker=caller)


def new_link(
    instance: Instance, connection: Connection, caller: Caller, name: str | None
) -> SignInLink:
    """For the caller, or from the instance's owner, for anyone."""
    person_id = require_person(caller)
    if name not in (None, caller.name):
        require_operator(caller)
        person_id = person_named(connection, name)
    return make_link(instance, connection, person_id, project_id=caller.project_id, maker=caller)


def redeem(connection: Connection, code: str, name: str, now: float) -> tuple[str, str]:
    """The new token's id, and the token."""
    used = delete(sign_in_links).filter_by(sha256=digest(code)).returning(sign_in_links)
    link = connection.execute(used).first()
    if link is None or link.expires_at <= now:
        raise Unauthenticated(
            "The link has been used, replaced or has expired.",
            "Ask an owner for a new one, or run `darner member link` on the server's machine.",
        )
    whose = {"person_id": link.person_id, "project_id": link.project_id, "made_by": link.made_by}
    return start_sign_in(connection, name, now, expires_at=link.token_expires_at, **whose)


def start_sign_in(connection: Connection, name: str, now: float, **terms: Any) -> tuple[str, str]:
    """As `issue_token`, with an entry in the audit log."""
    token_id, token = issue_token(connection, name, now, **terms)
    person = identify(connection, token, now)
    audit(connection, person, "person.sign_in", now, project_id=person.project_id)
    return token_id, token


def found_instance(instance: Instance) -> SignInLink | None:
    """On the first start, makes the instance's owner and a link for them."""
    with instance.database.write() as connection:
        if _owner(connection):
            return None
        owner = ensure_person(connection, "owner", instance.now(), operator=True)
        return make_link(instance, connection, owner)


def machine_token(instance: Instance, saved: str) -> str:
    """The owner's token for the server's own folder: `saved`, until half of its life is over.

    The one it replaces runs out by itself, since a command may still be using it.
    """
    now = instance.now()
    with instance.database.read() as connection, suppress(Unauthenticated):
        ends = describe_token(connection, identify(connection, saved, now).token_id).expires_at
        if ends and ends - now > _MACHINE_LIFE / 2:
            return saved
    with instance.database.write() as connection:
        forget_expired(connection, now)
        return issue_token(
            connection,
            "the server's machine",
            now,
            person_id=_owner(connection),
            expires_at=now + _MACHINE_LIFE,
            renewed=True,
        )[1]


def _owner(connection: Connection) -> str | None:
    return connection.scalars(select(people.c.id).where(people.c.operator)).first()
