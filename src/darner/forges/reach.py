"""Lists the repositories that a credential reaches, for a person to choose from."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from msgspec import Struct

from darner.forges.connections import Connection, GiteaToken, GitHubApp
from darner.forges.gitea import api as gitea
from darner.forges.github.credentials import AppTokens
from darner.forges.github.refusals import refusal
from darner.forges.github.transport import Answer, Transport

MAX_LISTED = 500
_PAGE = 100


class Listed(Struct, frozen=True):
    full_name: str
    private: bool
    archived: bool = False


class _Installed(Struct):
    repositories: list[Listed]


class _Installation(Struct):
    id: int
    suspended_at: str | None = None


class _Issued(Struct):
    token: str


class _App(Struct):
    html_url: str


def repositories_of(connection: Connection) -> list[Listed]:
    """By name, and at most MAX_LISTED. An archived one takes no fix, and is left out."""
    live = (one for one in _every(connection) if not one.archived)
    return sorted(islice(live, MAX_LISTED), key=lambda one: one.full_name.casefold())


def install_page(app: GitHubApp) -> str:
    """Where the App's owner chooses its repositories."""
    tokens = AppTokens(app, "")
    with closing(tokens.transport):
        return f"{tokens.as_app('GET', '/app').read(_App).html_url}/installations/new"


def _every(connection: Connection) -> Iterator[Listed]:
    if isinstance(connection, GiteaToken):
        with closing(gitea.Api(connection, "")) as api:
            yield from api.every("/user/repos", Listed)
    elif isinstance(connection, GitHubApp):
        yield from _installed(AppTokens(connection, ""))
    else:
        with closing(Transport(connection.url)) as transport:
            for page in _pages(transport, "/user/repos", connection.token):
                yield from page.read(list[Listed])


def _installed(app: AppTokens) -> Iterator[Listed]:
    with closing(app.transport):
        listed = app.as_app("GET", f"/app/installations?per_page={_PAGE}").read(list[_Installation])
        for installation in (one for one in listed if not one.suspended_at):
            path = f"/app/installations/{installation.id}/access_tokens"
            issued = app.as_app("POST", path, {"permissions": {"metadata": "read"}}).read(_Issued)
            for page in _pages(app.transport, "/installation/repositories", issued.token):
                yield from page.read(_Installed).repositories


def _pages(transport: Transport, path: str, token: str) -> Iterator[Answer]:
    for number in range(1, MAX_LISTED // _PAGE + 1):
        url = f"{transport.rest}{path}?per_page={_PAGE}&page={number}"
        answer = transport.send("GET", url, headers={"Authorization": f"Bearer {token}"})
        if not answer.response.is_success:
            raise refusal(answer)
        yield answer
        if "next" not in answer.response.links:
            return
