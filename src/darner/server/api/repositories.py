"""A project's link to its repository."""

from fastapi import APIRouter
from pydantic import Field

from darner.delivery.merging.advancing import leaving_the_queue
from darner.projects import repositories
from darner.projects.access import Right, authorise
from darner.projects.fields import Folder, Moment, Uuid
from darner.projects.links import Link, link_of
from darner.server.api.context import TheCaller, TheInstance
from darner.server.api.shapes import Answer, ProjectBody

router = APIRouter(tags=["repository"])


class LinkedRepository(Answer):
    repo_id: int | None = Field(description="The forge's. Null where no forge is linked.")
    repo_installation_id: int | None = Field(description="Of the GitHub App.")
    repo_full_name: str
    url: str
    root_directory: str
    production_branch: str
    has_token: bool = Field(description="One that was given with the address.")
    updated_at: Moment


class GitConnection(Answer):
    project_id: Uuid
    repository: LinkedRepository | None


class NewGitConnection(ProjectBody):
    """At the URL that is already linked, what is left out keeps its value."""

    url: str = Field(min_length=1, max_length=2000, description="Or a path on the server.")
    production_branch: str | None = Field(default=None, pattern=r"^[^\x00-\x20\x7f]{1,255}$")
    root_directory: Folder | None = None
    token: str | None = Field(default=None, max_length=4000, description="Or USER:PASSWORD.")


def linked_repository(link: Link | None) -> LinkedRepository | None:
    if link is None:
        return None
    return LinkedRepository(
        repo_id=int(link.repository_id) if link.repository_id else None,
        repo_installation_id=int(link.installation_id) if link.installation_id else None,
        repo_full_name=link.full_name,
        url=link.url,
        root_directory=link.root_directory,
        production_branch=link.production_branch,
        has_token=link.sealed_login is not None,
        updated_at=link.updated_at,
    )


@router.get("/git-connection")
def get_git_connection(instance: TheInstance, caller: TheCaller, project_id: Uuid) -> GitConnection:
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.READ)
        link = link_of(connection, project_id)
    return GitConnection(project_id=project_id, repository=linked_repository(link))


@router.put("/git-connection")
def connect_repository(
    instance: TheInstance, caller: TheCaller, body: NewGitConnection
) -> GitConnection:
    """Fetches the repository first, and saves nothing if that fails."""
    with instance.database.read() as connection:
        authorise(connection, caller, body.project_id, Right.AUTHORISE)
    with leaving_the_queue(instance, body.project_id):
        link = repositories.connect_repository(
            instance,
            body.project_id,
            body.url,
            branch=body.production_branch,
            root=body.root_directory,
            token=body.token,
            as_server=caller.operator,
            by=caller,
        )
    return GitConnection(project_id=body.project_id, repository=linked_repository(link))


@router.delete("/git-connection")
def disconnect_repository(
    instance: TheInstance, caller: TheCaller, project_id: Uuid
) -> GitConnection:
    with instance.database.read() as connection:
        authorise(connection, caller, project_id, Right.CONFIGURE)
    with leaving_the_queue(instance, project_id):
        repositories.disconnect_repository(instance, project_id, caller)
    return GitConnection(project_id=project_id, repository=None)
