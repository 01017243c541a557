"""Links a repository through a forge account, and says when that link no longer works."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, select, update

from darner.forges.addresses import is_on, parse_address
from darner.forges.interface import AccessLost, Forge, PermissionMissing
from darner.forges.records import RepositoryFacts
from darner.projects.binding import BlockerCode
from darner.projects.forge.accounts import Account, all_accounts, forge_through
from darner.projects.instance import Instance
from darner.projects.links import Link
from darner.store.tables.projects import projects, repository_links


class Replaced(AccessLost):
    """The name now leads to another repository, or through another installation."""


Trouble = AccessLost | PermissionMissing

_CODES = {
    Replaced: BlockerCode.REPOSITORY_CHANGED,
    PermissionMissing: BlockerCode.PERMISSION_MISSING,
}


def accounts_for(connection: Connection, url: str) -> list[Account]:
    """Those on the server that this git URL names."""
    return [account for account in all_accounts(connection) if _serves(account, url)]


def projects_on(connection: Connection, account: Account) -> tuple[list[Any], list[Any]]:
    """Those linked through it, and those on its forge that have no account."""
    links = repository_links.c
    known = select(*projects.c["id", "name"], links.url, links.full_name, links.forge_account_id)
    rows = connection.execute(known.join(repository_links).order_by("name")).all()
    return (
        [row for row in rows if row.forge_account_id == account.id],
        [row for row in rows if not row.forge_account_id and _serves(account, row.url)],
    )


def _serves(account: Account, url: str) -> bool:
    address = parse_address(url)
    return address is not None and is_on(url, address, account.url)


def forge_link(
    instance: Instance,
    link: Link,
    earlier: Link | None,
    accounts: list[Account],
    *,
    as_server: bool,
) -> Link | None:
    """None where git alone is to reach the repository. A link's own token is the second choice.

    An account reaches many repositories, so anyone but the instance's owner can only keep the
    one that is linked.
    """
    if not as_server:
        same = earlier and earlier.full_name.lower() == link.full_name.lower()
        accounts = [
            one for one in accounts if earlier and same and one.id == earlier.forge_account_id
        ]
    if not accounts:
        return None
    try:
        linked = _through(instance, link, accounts)
    except (AccessLost, PermissionMissing):
        if link.sealed_login:
            return None
        raise
    return linked if as_server or (earlier and earlier.identity == linked.identity) else None


def _through(instance: Instance, link: Link, accounts: list[Account]) -> Link:
    """By the account that may do most there, since any token reads a public repository."""
    reached, refusals = [], []
    for account in accounts:
        try:
            reached.append((account, forge_through(instance, account, link.full_name).repository()))
        except (AccessLost, PermissionMissing) as refusal:
            refusals.append(refusal)
    if not reached:
        raise refusals[0]
    account, facts = min(reached, key=lambda pair: len(pair[1].missing_permissions))
    return replace(
        link,
        identity=f"{account.url} {_identity_on_server(facts)}",
        url=f"{account.url}/{facts.full_name}.git",
        full_name=facts.full_name,
        production_branch=link.production_branch or facts.default_branch,
        sealed_login=None,
        forge_account_id=account.id,
        repository_id=facts.id,
        **_columns(_lacking(facts)),
    )


def same_repository(forge: Forge, link: Link) -> RepositoryFacts:
    facts = forge.repository()
    if link.identity.partition(" ")[2] != _identity_on_server(facts):
        same = facts.id == link.repository_id
        what = "reached through another installation" if same else "another repository"
        raise Replaced(
            f"{link.full_name} is now {what}.",
            "If darner should work in it, run `darner git connect` and then `darner enable`.",
        )
    return facts


def check_link(instance: Instance, forge: Forge, link: Link) -> None:
    """Records what `fix_blocker` says of the forge. Raises where the link can't be used at all."""
    try:
        note_trouble(instance, link, _lacking(same_repository(forge, link)))
    except (AccessLost, PermissionMissing) as refusal:
        note_trouble(instance, link, refusal)
        raise


def note_trouble(instance: Instance, link: Link, trouble: Trouble | None) -> None:
    """Unless the project was connected again meanwhile."""
    if replace(link, **(columns := _columns(trouble))) != link:
        same = {"project_id": link.project_id, "identity": link.identity, "url": link.url}
        with instance.database.write() as connection:
            connection.execute(update(repository_links).filter_by(**same).values(columns))


def _columns(trouble: Trouble | None) -> dict[str, Any]:
    return {
        "trouble_code": trouble and _CODES.get(type(trouble), BlockerCode.ACCESS_LOST),
        "trouble": trouble and trouble.cause,
        "trouble_remedy": trouble and trouble.remedy,
    }


def _identity_on_server(facts: RepositoryFacts) -> str:
    installation = f" installation {facts.installation_id}" if facts.installation_id else ""
    return f"repository {facts.id}{installation}"


def _lacking(facts: RepositoryFacts) -> PermissionMissing | None:
    if not (missing := facts.missing_permissions):
        return None
    names = ", ".join(one.name for one in missing)
    remedies = " ".join(dict.fromkeys(one.remedy for one in missing))
    return PermissionMissing(f"On {facts.full_name}, darner lacks {names}.", remedies)
