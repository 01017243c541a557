"""Finds a checkout's forge, and the token in the environment that is meant for it."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass

from darner.cli.folders import cache_folder
from darner.forges.addresses import GITHUB, is_on, parse_address, server_address
from darner.forges.choice import open_forge
from darner.forges.connections import GiteaToken, GitHubToken
from darner.git.mirror import Mirror
from darner.git.program import git
from darner.git.repository import Repository
from darner.publishing.destination import Destination
from darner.records.problem import Problem
from darner.redaction.redactor import Redactor

TOKEN_NAMES = ("GITEA_TOKEN", "GITHUB_TOKEN", "GH_TOKEN")


@dataclass(frozen=True)
class Server:
    """A forge that the environment names."""

    url: str
    token_names: tuple[str, ...]
    connection: type[GiteaToken] | type[GitHubToken]


def servers(environ: Mapping[str, str]) -> list[Server]:
    """Gitea comes first, since its Actions also set GitHub's variables."""
    host = environ.get("GH_HOST")
    github = environ.get("GITHUB_SERVER_URL") or (f"https://{host}" if host else GITHUB)
    gitea = environ.get("GITEA_URL")
    return [
        *([Server(_server_url(gitea, "GITEA_URL"), TOKEN_NAMES[:1], GiteaToken)] if gitea else []),
        Server(_server_url(github, "GITHUB_SERVER_URL"), TOKEN_NAMES[1:], GitHubToken),
    ]


def connection_for(url: str, environ: Mapping[str, str]) -> tuple[GiteaToken | GitHubToken, str]:
    """For a remote's or an issue's URL: how to sign in, and the repository's full name."""
    address = parse_address(url)
    if address is None:
        raise Problem("The remote is not a repository on a forge.", "Name another with --remote.")
    server = next((one for one in servers(environ) if is_on(url, address, one.url)), None)
    if server is None:
        raise Problem(
            f"No token is meant for {address.server}, and darner sends none elsewhere.",
            "Set GITEA_URL and GITEA_TOKEN for it, or GITHUB_SERVER_URL and GITHUB_TOKEN.",
        )
    tokens = (environ.get(name, "").strip() for name in server.token_names)
    if not (token := next(filter(None, tokens), "")):
        raise Problem(f"There is no token for {server.url}.", f"Set {server.token_names[0]}.")
    if not (token.isascii() and token.isprintable()):
        raise Problem(f"The token for {server.url} holds an odd character.", "Copy it again.")
    return server.connection(server.url, token), address.full_name


def open_destination(url: str, redactor: Redactor) -> Destination:
    connection, full_name = connection_for(url, os.environ)
    name = hashlib.sha256(f"{connection.url}/{full_name}".lower().encode()).hexdigest()[:32]
    mirror = Mirror(cache_folder() / "mirrors" / name)
    return Destination(open_forge(connection, full_name), mirror, redactor)


def remote_url(repository: Repository, name: str | None) -> str:
    """Without a name: origin's, or the only remote's."""
    urls = remote_urls(repository)
    chosen = name or (next(iter(urls)) if len(urls) == 1 else "origin")
    if chosen not in urls:
        remedy = f"Name one with --remote: {', '.join(urls)}." if urls else "Add one with git."
        raise Problem(f"{repository.folder} has no remote named {chosen}.", remedy)
    return urls[chosen]


def remote_urls(repository: Repository) -> dict[str, str]:
    def ask(*arguments: str) -> str:
        return git(repository.folder, "remote", *arguments).decode(errors="replace").strip()

    return {name: ask("get-url", "--", name) for name in ask().split()}


def _server_url(url: str, variable: str) -> str:
    if server := server_address(url):
        return server
    raise Problem(f"{variable} is not a URL.", "Write it as https://HOST.")
