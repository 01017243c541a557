"""Lets people make and list tokens. None can make a stronger or a longer-lived one."""

import math
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, or_, select, true

from darner.projects.access import Caller, Right, authorise, may, require_person
from darner.projects.audit import audit
from darner.projects.people.tokens import issue_token
from darner.records.problem import Problem
from darner.records.refusals import Forbidden
from darner.records.times import DAY, iso
from darner.store.tables.projects import people, projects, tokens

USUAL_DAYS = 90


@dataclass(frozen=True)
class Token:
    id: str
    name: str
    # Whose it is. A project's own token has none.
    person: str | None
    project_id: str | None
    project: str | None
    read_only: bool
    trusted_deploys: bool
    created_at: float
    expires_at: float | None


def expiry_for(caller: Caller, days: float | None, now: float) -> float | None:
    """`days` is None for the usual life, and infinite for a token that never expires."""
    if days is None:
        return min(now + USUAL_DAYS * DAY, caller.horizon)
    if now + days * DAY > caller.horizon:
        raise Forbidden(
            f"A token can't outlive the one that makes it, which ends at {iso(caller.horizon)}.",
            "Ask for fewer days, or make it on the server's machine.",
        )
    return None if math.isinf(days) else now + days * DAY


def mint_token(
    connection: Connection,
    caller: Caller,
    name: str,
    now: float,
    *,
    project_id: str | None = None,
    days: float | None = None,
    read_only: bool = False,
    trusted_deploys: bool = False,
) -> tuple[Token, str]:
    """A project's token, or with no project the caller's own. The second value is the token."""
    if project_id:
        authorise(connection, caller, project_id, Right.AUTHORISE)
    person_id = require_person(caller)
    if trusted_deploys and (read_only or not project_id):
        raise Problem(
            "Only a project's token that may write can be trusted with deploys.",
            "Name the project, and leave out read-only.",
        )
    token_id, token = issue_token(
        connection,
        name,
        now,
        person_id=None if project_id else person_id,
        project_id=project_id or caller.project_id,
        expires_at=expiry_for(caller, days, now),
        read_only=read_only,
        trusted_deploys=trusted_deploys,
        made_by=caller.token_id,
    )
    audit_token(
        connection, caller, "token.create", made := describe_token(connection, token_id), now
    )
    return made, token


def audit_token(
    connection: Connection, caller: Caller, action: str, token: Token, now: float
) -> None:
    powers = {"read_only": token.read_only, "trusted_deploys": token.trusted_deploys}
    audit(
        connection,
        caller,
        action,
        now,
        project_id=token.project_id,
        target=f"{token.name} of {token.person}" if token.person else token.name,
        target_id=token.id,
        after={"expires": iso(token.expires_at) if token.expires_at else "never"}
        | {name: True for name, has in powers.items() if has},
    )


def describe_token(connection: Connection, token_id: str) -> Token:
    return find_tokens(connection, tokens.c.id == token_id)[0]


def tokens_of(connection: Connection, caller: Caller, now: float) -> list[Token]:
    """Those that still work, and that the caller could revoke."""
    return find_tokens(connection, in_charge(caller) & unexpired(now))


def unexpired(now: float) -> ColumnElement[bool]:
    return tokens.c.expires_at.is_(None) | (tokens.c.expires_at > now)


def in_charge(caller: Caller) -> ColumnElement[bool]:
    """Any token can end itself. A person can end their own, and an owner their projects'."""
    itself = tokens.c.id == caller.token_id
    if caller.read_only or not caller.person_id:
        return itself
    if caller.operator:
        return true()
    owned = [project for project in caller.roles if may(caller, project, Right.CONFIGURE)]
    own = tokens.c.person_id == caller.person_id
    if caller.project_id:
        own &= tokens.c.project_id == caller.project_id
    return or_(own, tokens.c.project_id.in_(owned))


def find_tokens(connection: Connection, chosen: ColumnElement[bool]) -> list[Token]:
    rows = connection.execute(
        select(
            *tokens.c["id", "name"],
            people.c.name.label("person"),
            projects.c.name.label("project"),
            *tokens.c["project_id", "read_only", "trusted_deploys", "created_at", "expires_at"],
        )
        .select_from(tokens.outerjoin(people).outerjoin(projects))
        .where(chosen)
        .order_by(tokens.c.created_at, tokens.c.id)
    )
    return [Token(**row._asdict()) for row in rows]
