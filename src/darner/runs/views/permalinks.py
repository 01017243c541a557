"""Where the forge shows the code that a run read."""

from sqlalchemy import Connection, select

from darner.forges.connections import forge_behind
from darner.projects.forge.accounts import account_of
from darner.projects.links import link_of
from darner.runs.brief import brief_of
from darner.store.tables.runs import runs


def commit_pages(connection: Connection, run_id: str) -> str | None:
    """A file's path follows it. None without a forge, or once the repository is another."""
    project_id = connection.execute(select(runs.c.project_id).filter_by(id=run_id)).scalar_one()
    link, brief = link_of(connection, project_id), brief_of(connection, run_id)
    account = account_of(connection, link) if link else None
    if not (link and account and brief and brief.repository == link.identity):
        return None
    view = "blob" if forge_behind(account.kind) == "github" else "src/commit"
    return f"{account.url}/{link.full_name}/{view}/{brief.base}/"
