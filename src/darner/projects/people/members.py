"""The people who use an instance, and their roles in its projects."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, select

from darner.projects.access import Caller, Role
from darner.projects.audit import audit
from darner.projects.people.minting import Token
from darner.projects.people.revoking import revoke_grants
from darner.records.refusals import Conflict, NotFound
from darner.store.columns import new_id
from darner.store.database import put, upsert
from darner.store.tables.projects import members, people, sign_in_links, tokens


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    role: Role
    instance_owner: bool


def ensure_person(connection: Connection, name: str, now: float, *, operator: bool = False) -> str:
    """Their id. One who exists stays as they are."""
    row = {"id": new_id(), "name": name, "operator": operator, "created_at": now}
    connection.execute(upsert(connection, people).values(row).on_conflict_do_nothing())
    return person_named(connection, name)


def person_named(connection: Connection, name: str) -> str:
    if person_id := connection.scalar(select(people.c.id).filter_by(name=name)):
        return str(person_id)
    raise NotFound(f"Nobody here is named {name}.", "See `darner member list`.")


def members_of(connection: Connection, project_id: str) -> list[Member]:
    """The instance's owner comes first."""
    joined = people.outerjoin(
        members, (members.c.person_id == people.c.id) & (members.c.project_id == project_id)
    )
    rows = connection.execute(
        select(people.c.id, people.c.name, members.c.role, people.c.operator)
        .select_from(joined)
        .where(people.c.operator | members.c.role.is_not(None))
        .order_by(people.c.operator.desc(), people.c.name)
    )
    return [Member(row.id, row.name, Role(row.role or Role.OWNER), row.operator) for row in rows]


def member_of(connection: Connection, project_id: str, person_id: str) -> Member:
    for member in members_of(connection, project_id):
        if member.id == person_id:
            return member
    raise NotFound("The project has no such member.", "See `darner member list`.")


def add_member(
    connection: Connection, caller: Caller, project_id: str, name: str, role: Role, now: float
) -> tuple[Member, list[Token]]:
    """Also changes a member's role. The tokens are those that end with their ownership."""
    person_id = ensure_person(connection, name, now)
    _refuse_operator(connection, person_id)
    theirs = {"project_id": project_id, "person_id": person_id}
    earlier = connection.scalar(select(members.c.role).filter_by(**theirs))
    audit(
        connection,
        caller,
        "member.change" if earlier else "member.add",
        now,
        project_id=project_id,
        target=name,
        target_id=person_id,
        before={"role": earlier} if earlier else None,
        after={"role": role},
    )
    put(connection, members, **theirs, role=role)
    member = Member(person_id, name, role, instance_owner=False)
    if role is Role.OWNER:
        return member, []
    return member, revoke_grants(connection, caller, project_id, person_id, now)


def remove_member(
    connection: Connection, caller: Caller, project_id: str, person_id: str, now: float
) -> list[Token]:
    """Their tokens and links for this project alone go too, and so do those that are returned."""
    _refuse_operator(connection, person_id)
    theirs = {"project_id": project_id, "person_id": person_id}
    member = member_of(connection, project_id, person_id)
    connection.execute(delete(members).filter_by(**theirs))
    audit(
        connection,
        caller,
        "member.remove",
        now,
        project_id=project_id,
        target=member.name,
        target_id=person_id,
        before={"role": member.role},
    )
    revoked = revoke_grants(connection, caller, project_id, person_id, now)
    for table in (tokens, sign_in_links):
        connection.execute(delete(table).filter_by(**theirs))
    forget_outsiders(connection)
    return revoked


def forget_outsiders(connection: Connection) -> None:
    """Else their tokens would come back to life when someone of the same name is added."""
    outside = people.c.id.not_in(select(members.c.person_id))
    connection.execute(delete(people).where(outside, ~people.c.operator))


def _refuse_operator(connection: Connection, person_id: str) -> None:
    if connection.scalar(select(people.c.operator).filter_by(id=person_id)):
        raise Conflict("The instance's owner owns every project.", "Name someone else.")
