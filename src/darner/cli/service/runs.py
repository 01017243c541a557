"""`darner list`"""

from typing import Annotated

import typer

from darner.cli import options
from darner.cli.service import lists
from darner.records.statuses import RunStatus


def list_runs(
    context: typer.Context,
    status: Annotated[
        RunStatus | None, typer.Option(metavar="NAME", help=f"{', '.join(RunStatus)}.")
    ] = None,
    resource: lists.Resource = None,
    issue: Annotated[str | None, typer.Option(metavar="ID", help="Only its runs.")] = None,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as bug, or uncategorized.")
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=1, max=90, metavar="N", help="The last N UTC days.")
    ] = None,
    limit: lists.Limit = 25,
    cursor: lists.Cursor = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """List runs, newest first."""
    from darner.cli.service.client import Client
    from darner.cli.service.run_lines import print_runs

    client = Client(project)
    page = client.get(
        "/runs",
        project_id=client.project_id,
        status=status,
        resource_id=lists.resource_id(client, resource),
        issue_id=issue and lists.full_id(client, "issue", issue),
        category=category,
        days=days,
        limit=limit,
        cursor=cursor,
    )
    lists.print_page(context, page, print_runs, "No runs found.", json=json)
