"""`darner git`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.service.client import Client
from darner.cli.terminal.asking import notice, read_secret
from darner.cli.terminal.output import print_json, say
from darner.cli.terminal.tables import print_fields

git = typer.Typer(help="Connect a project to its repository.", no_args_is_help=True)


@git.command()
def connect(
    address: Annotated[
        str | None,
        typer.Argument(
            metavar="[URL|PATH]", help="By default, this checkout's origin, or else its path."
        ),
    ] = None,
    branch: Annotated[
        str | None, typer.Option(metavar="NAME", help="What production runs. By default, HEAD's.")
    ] = None,
    root: Annotated[
        str | None, typer.Option(metavar="DIR", help="The project's folder in the repository.")
    ] = None,
    with_token: Annotated[
        bool, typer.Option("--with-token", help="Ask for a token, or read one from stdin.")
    ] = False,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Link the repository that darner reads and fixes. The server fetches it at once.

    A token, given with --with-token or in the URL, is stored encrypted and never shown.
    """

    client, url = Client(project), _absolute(address, Path()) if address else _own_address()
    linked = client.change(
        "PUT",
        "/git-connection",
        url=url,
        production_branch=branch,
        root_directory=root,
        token=read_secret("Token") if with_token else None,
    )
    _show(client, linked, json=json)


@git.command()
def disconnect(project: options.Project = None, json: options.Json = False) -> None:
    """Unlink the repository, and delete its token and darner's copy."""

    client = Client(project)
    _show(client, client.remove("/git-connection"), json=json)


@git.command()
def status(project: options.Project = None, json: options.Json = False) -> None:
    """Show the linked repository."""

    client = Client(project)
    _show(client, client.read("/git-connection"), json=json)


def _own_address() -> str:
    from darner.git.program import git
    from darner.git.repository import Repository

    folder = Repository.containing(Path()).folder
    origin = git(folder, "remote", "get-url", "origin", ok=(0, 2)).decode(errors="replace").strip()
    return _absolute(origin, folder) if origin else str(folder)


def _absolute(address: str, folder: Path) -> str:
    """As for git, an address is a path unless it has a colon before its first slash."""
    is_path = ":" not in address.partition("/")[0]
    return str((folder / address).resolve()) if is_path else address


def _show(client: Client, linked: dict[str, Any], *, json: bool) -> None:

    if json:
        print_json(linked)
    elif repository := linked["repository"]:
        print_fields(
            {
                "Repository": repository["repo_full_name"],
                "Address": repository["url"],
                "Branch": repository["production_branch"],
                "Root": repository["root_directory"] or None,
                "Token": "stored" if repository["has_token"] else None,
            }
        )
    else:
        say("No repository is connected.")
    if blocker := client.read("/settings")["fix_blocker"]:
        notice(f"\n{blocker['message']}")
