"""`darner aikido`"""

from typing import Annotated, Any, Literal

import typer

from darner.cli import options
from darner.cli.service.client import Client
from darner.cli.terminal.asking import secret_from
from darner.cli.terminal.output import print_json, printable
from darner.cli.terminal.tables import minute, print_fields

aikido = typer.Typer(help="Fix what Aikido finds.", no_args_is_help=True)

_PATH = "/aikido-connection"


@aikido.command()
def connect(
    client_id: Annotated[
        str, typer.Argument(envvar="AIKIDO_CLIENT_ID", help="Of an API client in the workspace.")
    ],
    region: Annotated[
        Literal["eu", "us", "me", "au"], typer.Option(help="The workspace's.")
    ] = "eu",
    repository: Annotated[
        int | None,
        typer.Option(min=1, metavar="ID", help="Its ID in Aikido, if it is scanned locally."),
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="In place of the region's address.")
    ] = None,
    webhook: Annotated[
        bool, typer.Option("--webhook", help="Also take a signing secret: AIKIDO_WEBHOOK_SECRET.")
    ] = False,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Bind the project to its repository in Aikido, or give the connection new credentials.

    The secret comes from AIKIDO_CLIENT_SECRET, a prompt or stdin. The client needs the scopes
    issues:read and repositories:read.
    """

    made = Client(project).change(
        "POST",
        _PATH,
        client_id=client_id.strip(),
        client_secret=secret_from("AIKIDO_CLIENT_SECRET", "Client secret"),
        webhook_secret=secret_from("AIKIDO_WEBHOOK_SECRET", "Signing secret") if webhook else None,
        region=region,
        url=url,
        aikido_id=repository,
    )
    if json:
        return print_json(made)
    _describe(made)
    return print("\nEach new code issue starts a run. Those that are open already start none.")


@aikido.command()
def status(project: options.Project = None, json: options.Json = False) -> None:
    """Show the last poll, what became of Aikido's issues, and what is wrong."""

    found = Client(project).read(_PATH)
    if json:
        return print_json(found)
    if not found["data"]:
        return print("Aikido is not connected. Run `darner aikido connect CLIENT_ID`.")
    return _describe(found["data"][0])


@aikido.command()
def disconnect(project: options.Project = None, json: options.Json = False) -> None:
    """Stop reading, and erase the credentials. The issues stay."""

    gone = Client(project).remove(_PATH)
    if json:
        return print_json(gone)
    return print(printable(f"Disconnected {gone['repository_name']}. Remove its client there too."))


def _describe(one: Any) -> None:
    from darner.sources.scanners.fates import Fate

    error = one["last_error"] or {}
    counts = "; ".join(f"{count:,} {Fate(fate).message}" for fate, count in one["counts"].items())
    print_fields(
        {
            "Repository": f"{one['repository_name']} ({one['repository_id']}) at {one['server']}",
            "Bound": minute(one["bound_at"], "UTC"),
            "Webhook": one["webhook_url"],
            "Issues": counts or "none yet",
            "Last poll": minute(one["polled_at"], "UTC") or "not yet",
            "Next poll": minute(one["next_poll_at"], "UTC"),
            "Error": error.get("message"),
            "Remedy": error.get("remedy"),
        }
    )
