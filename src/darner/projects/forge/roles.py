"""Gives people the role in a project that follows from what they may do in its repository."""

import logging
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from darner.forges import interface, records
from darner.forges.people import id_behind
from darner.projects.access import Role
from darner.projects.audit import DARNER, audit
from darner.projects.forge.accounts import Account, account_of, credential_of, forge_through
from darner.projects.forge.linking import same_repository
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.people.members import forget_outsiders
from darner.records.times import DAY, MINUTE
from darner.store.tables.forge_people import forge_identities, forge_members
from darner.store.tables.forges import forge_accounts, forge_logins
from darner.store.tables.projects import members, people, repository_links

CHECK_SECONDS = 10 * MINUTE
# A role outlasts an outage of the forge by this much.
UNCONFIRMED_SECONDS = DAY

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Identity:
    url: str
    forge_id: str
    login: str


def role_for(on_forge: records.Role, *, private: bool) -> Role | None:
    """Never an owner. Anyone reads a public repository, so that says nothing of them."""
    if on_forge.can_write:
        return Role.MAINTAINER
    return Role.VIEWER if private and on_forge is not records.Role.NONE else None


def identity_of(connection: Connection, person_id: str | None, url: str) -> Identity | None:
    own, logins = forge_identities.c, forge_logins.c
    same = (logins.person_id == own.person_id) & (logins.url == own.url)
    known = select(own.url, own.forge_id, logins.login).join(forge_logins, same)
    row = connection.execute(known.where(own.person_id == person_id, own.url == url)).first()
    return Identity(*row) if row else None


def still_holds_login(instance: Instance, account: Account, link: Link, who: Identity) -> bool:
    return id_behind(credential_of(instance, account), link.full_name, who.login) == who.forge_id


def roles_on_forge(instance: Instance, who: Identity) -> dict[str, Role | None]:
    """By project. One that the forge says nothing of is left out, unless it says nothing at all."""
    on_forge = select(repository_links.c.project_id).join(forge_accounts)
    on_forge = on_forge.where(forge_accounts.c.url == who.url)
    with instance.database.read() as connection:
        project_ids = connection.scalars(on_forge).all()
    roles, outage = {}, None
    for project_id in project_ids:
        try:
            roles[project_id] = _ask(instance, who, project_id)
        except interface.Unavailable as problem:
            outage = problem
        except interface.ForgeError as problem:
            _log.warning("A role in project %s could not be read: %s", project_id, problem.cause)
    if outage and not any(roles.values()):
        raise outage
    return roles


def _ask(instance: Instance, who: Identity, project_id: str) -> Role | None:
    with instance.database.read() as connection:
        link = link_of(connection, project_id)
        account = account_of(connection, link) if link else None
    if not (link and account and account.url == who.url):
        return None
    forge = forge_through(instance, account, link.full_name)
    if (on_forge := forge.role(who.login)) is records.Role.NONE:
        return None
    role = role_for(on_forge, private=same_repository(forge, link).private)
    return role if role and still_holds_login(instance, account, link, who) else None


def follow_role(
    connection: Connection, person_id: str, url: str, project_id: str, role: Role | None, now: float
) -> None:
    """A role that an owner gave stays as it is."""
    key = {"project_id": project_id, "person_id": person_id}
    person = connection.execute(select(people).filter_by(id=person_id).with_for_update()).first()
    held = connection.scalar(select(members.c.role).filter_by(**key))
    followed = delete(forge_members).filter_by(**key).returning(forge_members.c.role)
    if connection.scalar(followed) != held or not person or person.operator:
        return
    connection.execute(delete(members).filter_by(**key))
    if role:
        connection.execute(insert(members).values(role=role, **key))
        times = {"confirmed_at": now, "check_at": now + CHECK_SECONDS}
        connection.execute(insert(forge_members).values(url=url, role=role, **key, **times))
    audit(
        connection,
        DARNER,
        "member.follow_forge",
        now,
        project_id=project_id,
        target=person.name,
        target_id=person_id,
        before={"role": held},
        after={"role": role},
    )


def forget_identity(connection: Connection, person_id: str, url: str, now: float) -> None:
    """With the roles that came from it."""
    own = {"person_id": person_id, "url": url}
    for project_id in connection.scalars(select(forge_members.c.project_id).filter_by(**own)).all():
        follow_role(connection, person_id, url, project_id, None, now)
    connection.execute(delete(forge_identities).filter_by(**own))


def follow_forge_roles(instance: Instance) -> None:
    """Periodic: asks again about each role that is due. Idle, it costs one read of an index."""
    due: ColumnElement[bool] = forge_members.c.check_at <= instance.now()
    with instance.database.read() as connection:
        if not connection.scalar(select(forge_members.c.url).where(due).limit(1)):
            return
    claim = update(forge_members).where(due).values(check_at=instance.now() + CHECK_SECONDS)
    with instance.database.write() as connection:
        claimed = connection.execute(claim.returning(forge_members)).all()
    for row in claimed:
        with instance.database.read() as connection:
            who = identity_of(connection, row.person_id, row.url)
        role, is_known = None, instance.now() >= row.confirmed_at + UNCONFIRMED_SECONDS
        with suppress(interface.ForgeError):
            role, is_known = _ask(instance, who, row.project_id) if who else None, True
        if not is_known:
            continue
        with instance.database.write() as connection:
            # They may have signed in again, or been removed, while the forge was asked.
            if connection.scalar(select(forge_members.c.url).filter_by(**row._asdict())):
                follow_role(
                    connection, row.person_id, row.url, row.project_id, role, instance.now()
                )
                forget_outsiders(connection)
