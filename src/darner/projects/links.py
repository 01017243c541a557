"""The link from a project to its repository."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlalchemy import Connection, bindparam, select

from darner.store.database import among
from darner.store.tables.projects import repository_links

_OF_PROJECT = select(repository_links).filter_by(project_id=bindparam("project_id"))


@dataclass(frozen=True)
class Link:
    project_id: str
    # New whenever the repository, its branch or its root changes.
    id: str
    # Which repository this is. Settings that grant power are bound to it.
    identity: str
    url: str
    full_name: str
    production_branch: str
    # Stands in for the root of a resource that has none. Both are from the top.
    root_directory: str
    updated_at: float
    sealed_login: str | None = field(default=None, repr=False)
    # None where git alone reaches the repository.
    forge_account_id: str | None = None
    # The forge's own id for it.
    repository_id: str | None = None
    # What the forge last refused: a BlockerCode, in the forge's own words.
    trouble_code: str | None = None
    trouble: str | None = None
    trouble_remedy: str | None = None

    @property
    def repository_key(self) -> str:
        """Unlike `identity`, it outlasts a reinstall."""
        return self.identity.partition(" installation ")[0]

    @property
    def installation_id(self) -> str:
        """Of the GitHub App. Empty where there is none."""
        return self.identity.partition(" installation ")[2]


def link_of(connection: Connection, project_id: str) -> Link | None:
    row = connection.execute(_OF_PROJECT, {"project_id": project_id}).first()
    return Link(**row._asdict()) if row else None


def links_of(connection: Connection, project_ids: Iterable[str]) -> dict[str, Link]:
    wanted = among(connection, repository_links.c.project_id, project_ids)
    rows = connection.execute(select(repository_links).where(wanted))
    return {row.project_id: Link(**row._asdict()) for row in rows}
