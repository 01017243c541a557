"""`darner scans`"""

from typing import Annotated

import typer

from darner.cli import options
from darner.cli.printing.scans import print_scan, print_scans
from darner.cli.service import lists
from darner.cli.service.client import Client
from darner.cli.terminal.output import print_json

scans = typer.Typer(help="Follow Code Quality scans.", no_args_is_help=True)


@scans.command("list")
def list_scans(
    context: typer.Context,
    limit: lists.Limit = 25,
    cursor: lists.Cursor = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """List scans, newest first."""

    client = Client(project)
    page = client.read("/scans", limit=limit, cursor=cursor)
    lists.print_page(
        context,
        page,
        print_scans,
        "No scans found. With Code Quality on, each production deploy asks for one.",
        json=json,
    )


@scans.command()
def show(
    scan: Annotated[str, typer.Argument(metavar="ID", help="Its ID, or the start of it.")],
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Show a scan and its findings."""

    client = Client(project)
    (print_json if json else print_scan)(
        client.get(f"/scans/{lists.full_id(client, 'scan', scan)}")
    )
