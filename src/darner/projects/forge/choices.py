"""The repositories that the instance's forge accounts reach, for its owner to choose from."""

from dataclasses import dataclass

from darner.forges.connections import GitHubApp
from darner.forges.reach import Listed, install_page, repositories_of
from darner.projects.access import Caller, require_operator
from darner.projects.forge.accounts import Account, all_accounts, credential_of
from darner.projects.forge.linking import projects_on
from darner.projects.instance import Instance
from darner.records.problem import Problem


@dataclass(frozen=True)
class Reach:
    account: Account
    repositories: list[Listed]
    # The names of the projects that link each one already, by its full name.
    projects: dict[str, str]
    # Where an App is given more of them.
    install_page: str | None = None
    problem: str | None = None


def reach_of_accounts(instance: Instance, caller: Caller) -> list[Reach]:
    """Asks each forge. One that fails leaves the others listed."""
    require_operator(caller)
    with instance.database.read() as connection:
        linked = {one: projects_on(connection, one)[0] for one in all_accounts(connection)}
    found = []
    for account, projects in linked.items():
        given = credential_of(instance, account)
        taken = {one.full_name: one.name for one in projects}
        try:
            page = install_page(given) if isinstance(given, GitHubApp) else None
            found.append(Reach(account, repositories_of(given), taken, page))
        except Problem as problem:
            found.append(Reach(account, [], taken, problem=str(problem)))
    return found
