"""Signs a person in with their forge account, or attaches one to a person who is signed in."""

import hmac
import re
import secrets
from dataclasses import dataclass
from itertools import count
from urllib.parse import urlsplit

from sqlalchemy import Connection, insert, select

from darner.forges.oauth import authorization_url, user_behind
from darner.projects.access import Caller, require_person
from darner.projects.audit import audit
from darner.projects.forge.clients import client_of
from darner.projects.forge.logins import keep_login
from darner.projects.forge.roles import (
    Identity,
    follow_role,
    forget_identity,
    identity_of,
    roles_on_forge,
)
from darner.projects.instance import Instance
from darner.projects.people.members import forget_outsiders
from darner.projects.people.sign_in import start_sign_in
from darner.projects.people.tokens import digest
from darner.records.refusals import Conflict, Forbidden
from darner.records.times import DAY
from darner.store.columns import new_id
from darner.store.database import upsert
from darner.store.tables.forge_people import forge_identities
from darner.store.tables.projects import members, people

SIGN_IN_SECONDS = 7 * DAY


@dataclass(frozen=True)
class Trip:
    """To the forge and back. The browser keeps it, sealed, so a stranger stores nothing here."""

    account_id: str
    state: str
    verifier: str
    # Who attaches the account. None for a sign-in.
    person_id: str | None


def begin_trip(
    instance: Instance, account_id: str, attacher: Caller | None = None
) -> tuple[str, Trip]:
    """With the forge's page to send the browser to."""
    person_id = attaching_person(attacher) if attacher else None
    with instance.database.read() as connection:
        client = client_of(instance, connection, account_id)
    trip = Trip(account_id, secrets.token_urlsafe(32), secrets.token_urlsafe(48), person_id)
    return authorization_url(client, trip.state, trip.verifier), trip


def returning_trip(instance: Instance, kept: Trip | None, state: str) -> Trip:
    if kept and hmac.compare_digest(digest(state), digest(kept.state)):
        return kept
    raise Forbidden(
        "This sign-in was not begun in this browser, or took too long.",
        f"Begin again at {instance.url}.",
    )


def sign_in_with_forge(instance: Instance, trip: Trip, code: str) -> str:
    """A token of theirs. Someone with no role anywhere is refused, and nothing of them is kept."""
    who = _identity(instance, trip, code)
    roles, now = roles_on_forge(instance, who), instance.now()
    with instance.database.write() as connection:
        person_id = _person_behind(connection, who)
        if not person_id and any(roles.values()):
            person_id = _new_person(connection, who, now)
            _keep(connection, person_id, who)
        if person_id:
            keep_login(connection, person_id, who.url, who.login)
            for project_id, role in roles.items():
                follow_role(connection, person_id, who.url, project_id, role, now)
            forget_outsiders(connection)
        if person_id := _person_behind(connection, who):
            name, ends = f"browser, by {urlsplit(who.url).hostname}", now + SIGN_IN_SECONDS
            return start_sign_in(connection, name, now, person_id=person_id, expires_at=ends)[1]
    raise Forbidden(
        f"{who.login} has no part in any repository that darner works in.",
        "You need write access to one, or read access to a private one."
        " If you have that, darner can't see it: ask an owner for a sign-in link.",
    )


def attach_account(instance: Instance, trip: Trip, code: str, caller: Caller | None) -> None:
    """From now on, that account signs in as the caller."""
    if not caller or attaching_person(caller) != trip.person_id or not trip.person_id:
        raise Forbidden("Someone else began this, or you were signed out.", "Begin again.")
    who, person_id = _identity(instance, trip, code), trip.person_id
    roles, now = roles_on_forge(instance, who), instance.now()
    with instance.database.write() as connection:
        before = identity_of(connection, person_id, who.url)
        # The freed account would sign in afresh, past a lesser role that an owner gave.
        if before and before.forge_id != who.forge_id and not caller.operator:
            raise Conflict(
                f"You sign in as {before.login} on this forge already.",
                "The instance's owner detaches that account with `darner forge login`.",
            )
        if (other := _person_behind(connection, who)) not in (None, person_id):
            _release(connection, str(other), who, now)
        forget_identity(connection, person_id, who.url, now)
        _keep(connection, person_id, who)
        for project_id, role in roles.items():
            follow_role(connection, person_id, who.url, project_id, role, now)
        forget_outsiders(connection)
        old, new = vars(before) if before else None, vars(who)
        audit(connection, caller, "forge.attach", now, target=caller.name, before=old, after=new)


def attaching_person(caller: Caller) -> str:
    person_id = require_person(caller)
    # Any owner of a project can make such a link in anyone's name, and would then become them.
    if caller.project_id:
        raise Forbidden(
            "A sign-in from a project's owner can't take on a forge account.",
            "Sign in with the forge instead, or ask the instance's owner for a link.",
        )
    return person_id


def _identity(instance: Instance, trip: Trip, code: str) -> Identity:
    with instance.database.read() as connection:
        client = client_of(instance, connection, trip.account_id)
    user = user_behind(client, code, trip.verifier)
    return Identity(client.url, str(user.id), user.login)


def _person_behind(connection: Connection, who: Identity) -> str | None:
    known = select(forge_identities.c.person_id).filter_by(url=who.url, forge_id=who.forge_id)
    return connection.scalars(known).first()


def _keep(connection: Connection, person_id: str, who: Identity) -> None:
    row = {"url": who.url, "forge_id": who.forge_id, "person_id": person_id}
    connection.execute(insert(forge_identities).values(row))
    keep_login(connection, person_id, who.url, who.login)


def _release(connection: Connection, person_id: str, who: Identity, now: float) -> None:
    """Takes the account from a person who is nothing more than an earlier sign-in with it."""
    forget_identity(connection, person_id, who.url, now)
    has_more = people.c.operator | people.c.id.in_(select(members.c.person_id))
    if name := connection.scalar(select(people.c.name).filter_by(id=person_id).where(has_more)):
        raise Conflict(
            f"{who.login} already signs in here as {name}.",
            "The instance's owner ends that with `darner forge login`.",
        )


def _new_person(connection: Connection, who: Identity, now: float) -> str:
    """The name is only a label: one that is taken never leads to the person who has it."""
    usual = re.sub(r"^\W|[^\w.@-]", "_", f"{who.login}@{urlsplit(who.url).hostname}")[:90]
    names = (usual if number == 1 else f"{usual}-{number}" for number in count(1))
    new = upsert(connection, people).on_conflict_do_nothing().returning(people.c.id)
    row = {"id": new_id(), "operator": False, "created_at": now}
    return str(next(filter(None, (connection.scalar(new.values(name=n, **row)) for n in names))))
