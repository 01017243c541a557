import pytest

from darner.cli.local.forge_access import connection_for
from darner.cli.local.forge_issue import issue_number
from darner.git.repository import Repository
from darner.records.problem import Problem
from tests.kit.repos import git, make_repo

TOKENS = {"GITEA_TOKEN": "tea", "GH_TOKEN": "hub\n"}
GITEA = TOKENS | {"GITEA_URL": "https://Git.example/tea/"}


@pytest.mark.parametrize(
    ("url", "environ", "server", "token"),
    [
        ("git@github.com:acme/shop.git", GITEA, "https://github.com", "hub"),
        ("https://git.example/tea/acme/shop", GITEA, "https://git.example/tea", "tea"),
        ("ssh://git@git.example:2222/acme/shop.git", GITEA, "https://git.example/tea", "tea"),
        (
            "https://g.example/acme/shop",
            TOKENS | {"GH_HOST": "g.example"},
            "https://g.example",
            "hub",
        ),
    ],
)
def test_each_server_gets_its_own_token(url, environ, server, token):
    connection, full_name = connection_for(url, environ)
    assert (connection.url, connection.token, full_name) == (server, token, "acme/shop")


@pytest.mark.parametrize(
    ("url", "environ"),
    [
        ("https://git.example/tea/acme/shop", TOKENS),
        ("http://git.example/tea/acme/shop", GITEA),
        ("https://git.example:8443/tea/acme/shop", GITEA),
        ("https://github.com.example/acme/shop", GITEA),
        ("https://github.com/acme/shop", {"GITEA_TOKEN": "tea"}),
        ("https://github.com/acme/shop", TOKENS | {"GH_HOST": "g.example"}),
        ("https://github.com/acme/shop", TOKENS | {"GITEA_URL": "git.example"}),
        ("/srv/shop.git", GITEA),
    ],
)
def test_no_token_goes_to_a_server_that_it_is_not_meant_for(url, environ):
    with pytest.raises(Problem):
        connection_for(url, environ)


def test_a_forges_issue_is_told_from_sentrys_by_the_remotes(tmp_path):
    repository = Repository(make_repo(tmp_path, {"a": ""}))
    git(tmp_path, "remote", "add", "origin", "git@git.example:Acme/shop.git")
    assert issue_number("https://git.example/acme/shop/issues/7#top", repository, {}) == 7
    assert (
        issue_number("https://sentry.example/organizations/acme/issues/7/", repository, {}) is None
    )
    with pytest.raises(Problem, match="acme/other"):
        issue_number("https://git.example/acme/other/issues/7", repository, {})
