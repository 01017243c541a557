"""Who each person is on a forge, and whether that account can push to a project's repository."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, delete, select, update

from darner.forges import interface
from darner.projects.access import Caller, require_operator
from darner.projects.audit import audit
from darner.projects.forge.accounts import account_of, forge_through
from darner.projects.forge.linking import check_link
from darner.projects.forge.roles import forget_identity, identity_of, still_holds_login
from darner.projects.instance import Instance
from darner.projects.links import Link, link_of
from darner.projects.people.members import forget_outsiders, person_named
from darner.records.problem import Outage
from darner.records.refusals import Forbidden, Limited, RefusalCode, Unavailable
from darner.records.times import HOUR
from darner.store.database import put
from darner.store.tables.forges import forge_logins
from darner.store.tables.projects import people

CHECKS_AN_HOUR = 30


@dataclass(frozen=True)
class Login:
    person: str
    url: str
    login: str


def change_login(
    connection: Connection, caller: Caller, person: str, url: str, login: str | None, now: float
) -> None:
    """None forgets it. A change detaches the account that the person signs in with."""
    require_operator(caller)
    person_id = person_named(connection, person)
    key = {"person_id": person_id, "url": url}
    before = connection.scalar(select(forge_logins.c.login).filter_by(**key))
    if login == before:
        return
    forget_identity(connection, person_id, url, now)
    record_login(connection, person, url, login)
    old, new, whose = {"login": before}, {"login": login}, f"{person} on {url}"
    audit(connection, caller, "forge.set_login", now, target=whose, before=old, after=new)
    forget_outsiders(connection)


def record_login(connection: Connection, person: str, url: str, login: str | None) -> None:
    person_id = person_named(connection, person)
    if login is None:
        connection.execute(delete(forge_logins).filter_by(person_id=person_id, url=url))
    else:
        keep_login(connection, person_id, url, login)


def keep_login(connection: Connection, person_id: str, url: str, login: str) -> None:
    put(connection, forge_logins, person_id=person_id, url=url, login=login)


def all_logins(connection: Connection) -> Sequence[Login]:
    known = select(people.c.name, forge_logins.c.url, forge_logins.c.login).join(forge_logins)
    return [Login(*row) for row in connection.execute(known.order_by("name", "url"))]


def login_on(connection: Connection, caller: Caller, link: Link) -> str | None:
    """The caller's, on the linked repository's forge."""
    account = account_of(connection, link)
    key = {"person_id": caller.person_id, "url": account and account.url}
    login: str | None = connection.scalar(select(forge_logins.c.login).filter_by(**key))
    return login


def require_can_push(instance: Instance, caller: Caller, project_id: str) -> str:
    """Asks the forge, so call it outside a transaction. Gives the identity that it asked about."""
    with instance.database.read() as connection:
        link = link_of(connection, project_id)
        account = account_of(connection, link) if link else None
        attached = identity_of(connection, caller.person_id, account.url) if account else None
    if not (link and account):
        raise _refusal(
            "No forge can say whether you may push to the project's repository.",
            "The instance's owner runs `darner forge add`, and then `darner git connect`.",
        )
    # Any owner of the project can make such a link in anyone's name, and use it themselves.
    if caller.project_id:
        name = shlex.quote(caller.name)
        raise _refusal(
            "A sign-in from a project's owner does not show who you are on the forge.",
            f"The instance's owner gives you one with `darner member link {name}`.",
        )
    login = _count_check(instance, caller, account.url)
    forge = forge_through(instance, account, link.full_name)
    try:
        check_link(instance, forge, link)
        role = forge.role(login)
        is_theirs = not attached or still_holds_login(instance, account, link, attached)
    except Outage as outage:
        raise Unavailable.during(outage) from None
    except interface.ForgeError as problem:
        raise _refusal(problem.cause, problem.remedy) from None
    if not is_theirs:
        raise _refusal(
            f"{login} is no longer the name of your forge account.", "Sign in with the forge again."
        )
    if not role.can_write:
        raise _refusal(
            f"Your forge account, {login}, can't push to {link.full_name}.",
            f"Get write access, or correct the login with {_command(caller)}.",
        )
    return link.identity


def _count_check(instance: Instance, caller: Caller, url: str) -> str:
    """The caller's login. Each check spends the account's rate limit, which all projects share."""
    key, now = {"person_id": caller.person_id, "url": url}, instance.now()
    with instance.database.write() as connection:
        row = connection.execute(select(forge_logins).filter_by(**key).with_for_update()).first()
        if row is None:
            raise _refusal(
                f"darner does not know who you are on {url}, so it can't tell that you may push.",
                f"Attach your account at {instance.url}/account, or the instance's owner records"
                f" it with {_command(caller)}.",
            )
        checks, since = (
            (row.checks, row.checks_since) if now < row.checks_since + HOUR else (0, now)
        )
        if checks >= CHECKS_AN_HOUR:
            cause = f"Your access to the forge was checked {checks} times this hour."
            raise Limited(cause, "Try again later.", retry_after=since + HOUR - now)
        counted = update(forge_logins).values(checks=checks + 1, checks_since=since)
        connection.execute(counted.filter_by(**key))
        return str(row.login)


def _command(caller: Caller) -> str:
    return f"`darner forge login {shlex.quote(caller.name)} LOGIN`"


def _refusal(cause: str, remedy: str) -> Forbidden:
    return Forbidden(cause, remedy, RefusalCode.PERSON_REQUIRED)
