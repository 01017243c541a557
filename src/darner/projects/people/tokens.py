"""Issues tokens, and says whose a token is. Only a hash of each is stored."""

import hashlib
import math
import secrets

from sqlalchemy import Connection, insert, select

from darner.projects.access import Caller, Role
from darner.records.refusals import Unauthenticated
from darner.store.columns import new_id
from darner.store.tables.projects import members, people, tokens

PREFIX = "darner_"


def issue_token(
    connection: Connection,
    name: str,
    now: float,
    *,
    person_id: str | None = None,
    project_id: str | None = None,
    expires_at: float | None = None,
    read_only: bool = False,
    trusted_deploys: bool = False,
    renewed: bool = False,
    made_by: str | None = None,
) -> tuple[str, str]:
    """Its id, and the token itself, which cannot be read again."""
    token_id, token = new_id(), PREFIX + secrets.token_hex(24)
    connection.execute(
        insert(tokens).values(
            id=token_id,
            sha256=digest(token),
            name=name,
            person_id=person_id,
            project_id=project_id,
            read_only=read_only,
            trusted_deploys=trusted_deploys,
            created_at=now,
            expires_at=expires_at,
            renewed=renewed,
            made_by=made_by,
        )
    )
    return token_id, token


def digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def identify(connection: Connection, token: str, now: float) -> Caller:
    found = connection.execute(
        select(tokens, people.c.name.label("person"), people.c.operator)
        .outerjoin(people)
        .where(tokens.c.sha256 == digest(token))
    ).first()
    if found is None or (found.expires_at is not None and found.expires_at <= now):
        raise Unauthenticated("The token is unknown, revoked or expired.", "Run `darner login`.")
    if found.person_id:
        own = select(members.c.project_id, members.c.role).filter_by(person_id=found.person_id)
        own = own.filter_by(project_id=found.project_id) if found.project_id else own
        roles = {project_id: Role(role) for project_id, role in connection.execute(own)}
    else:
        roles = {found.project_id: Role.MAINTAINER}
    return Caller(
        token_id=found.id,
        name=found.person or found.name,
        person_id=found.person_id,
        roles=roles,
        operator=bool(found.operator) and not found.project_id,
        read_only=found.read_only,
        expires=found.expires_at is not None,
        trusted_deploys=found.trusted_deploys,
        project_id=found.project_id,
        horizon=math.inf if found.renewed or found.expires_at is None else found.expires_at,
    )
