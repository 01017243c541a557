import pytest
from sqlalchemy import insert

from darner.forges.connections import GiteaToken, GitHubApp, GitHubToken
from darner.projects.forge.accounts import save_account
from darner.projects.links import Link
from darner.runs.brief import Brief, save_brief
from darner.runs.views.permalinks import commit_pages
from darner.store.tables.projects import repository_links
from tests.kit.instances import make_project, make_run

URL = "https://forge.example"


@pytest.mark.parametrize(
    ("credential", "view"),
    [
        (GitHubToken(URL, "a token"), "blob"),
        (GitHubApp(URL, "1", "a key"), "blob"),
        (GiteaToken(URL, "a token"), "src/commit"),
    ],
)
def test_a_file_is_linked_as_its_forge_shows_it(instance, credential, view):
    project, account = make_project(instance), save_account(instance, credential, "darner")
    here, elsewhere = make_run(instance, project), make_run(instance, project)
    link = Link(
        project.id, "1", "till", URL, "shop/till", "main", "", 0, forge_account_id=account.id
    )
    with instance.database.write() as connection:
        connection.execute(insert(repository_links).values(vars(link)))
        save_brief(connection, here, Brief(repository="till", base="abc123"))
        save_brief(connection, elsewhere, Brief(repository="an earlier one", base="abc123"))
        assert commit_pages(connection, here) == f"{URL}/shop/till/{view}/abc123/"
        assert commit_pages(connection, elsewhere) is None
