"""`darner list` and `darner runs`"""

from typing import Annotated

import typer

from darner.cli import options
from darner.cli.printing.runs import print_runs
from darner.cli.service import lists
from darner.cli.service.client import Client
from darner.cli.service.work.approvals import print_queued
from darner.cli.terminal.output import print_json
from darner.records.statuses import RunStatus

runs = typer.Typer(help="Start, cancel and publish runs.", no_args_is_help=True)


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

    client = Client(project)
    page = client.read(
        "/runs",
        status=status,
        resource_id=lists.resource_id(client, resource),
        issue_id=issue and lists.full_id(client, "issue", issue),
        category=category,
        days=days,
        limit=limit,
        cursor=cursor,
    )
    lists.print_page(context, page, print_runs, "No runs found.", json=json)


@runs.command()
def start(
    issue: Annotated[
        str, typer.Argument(help="Its ID or the start of it, or a forge issue's URL or '#12'.")
    ],
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Queue a run on any issue. It follows the project's settings."""

    client = Client(project)
    if issue.strip().lower().startswith(("#", "http://", "https://")):
        run = client.change("POST", "/fix-requests", issue=issue)
    else:
        issue_id = lists.full_id(client, "issue", issue)
        run = client.change("POST", "/runs", issue_id=issue_id)
    if json:
        print_json(run)
    else:
        print(f"Started run {run['id']}, which is {run['status']}.")
        print(f"Follow it with `darner show --follow {run['id']}`.")


@runs.command()
def cancel(
    run: lists.RunId,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Stop a run that has not finished."""

    client = Client(project)
    cancelled = client.post(f"/runs/{lists.full_id(client, 'run', run)}/cancel")
    if json:
        print_json(cancelled)
    else:
        print(f"Cancelled run {cancelled['id']}.")


@runs.command()
def publish(
    run_id: lists.RunId, project: options.Project = None, json: options.Json = False
) -> None:
    """Try again to publish a fix that stayed on its run. No model is asked."""

    client = Client(project)
    run = client.post(f"/runs/{lists.full_id(client, 'run', run_id)}/publish")
    print_queued(run, "Queued", json=json)
