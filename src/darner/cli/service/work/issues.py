"""`darner issues`"""

from enum import StrEnum
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.printing.issues import print_change, print_issue, print_issues
from darner.cli.service import lists
from darner.cli.service.client import Client
from darner.cli.terminal.output import print_json
from darner.records.statuses import IssueSource, IssueStatus

issues = typer.Typer(help="List, read, resolve and merge issues.", no_args_is_help=True)

IssueId = Annotated[str, typer.Argument(metavar="ISSUE", help="Its ID, or the start of it.")]


class Sort(StrEnum):
    LAST_SEEN = "last-seen"
    FIRST_SEEN = "first-seen"
    EVENTS = "events"


_ORDERS = {
    Sort.LAST_SEEN: "last_seen_at.desc",
    Sort.FIRST_SEEN: "first_seen_at.desc",
    Sort.EVENTS: "event_count.desc",
}


@issues.command("list")
def list_issues(
    context: typer.Context,
    status: IssueStatus | None = None,
    source: IssueSource | None = None,
    resource: lists.Resource = None,
    environment: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    search: Annotated[str | None, typer.Option(help="Text in the title or the culprit.")] = None,
    sort: Annotated[Sort, typer.Option(help="The latest, or the most, come first.")] = (
        Sort.LAST_SEEN
    ),
    limit: lists.Limit = 25,
    cursor: lists.Cursor = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """List issues."""

    client = Client(project)
    page = client.read(
        "/issues",
        status=status,
        source=source,
        resource_id=lists.resource_id(client, resource),
        environment=environment,
        search=search,
        order=_ORDERS[sort],
        limit=limit,
        cursor=cursor,
    )
    lists.print_page(context, page, print_issues, "No issues found.", json=json)


@issues.command()
def show(issue: IssueId, project: options.Project = None, json: options.Json = False) -> None:
    """Show an issue, its latest event, its runs, and why no run starts."""

    client = Client(project)
    found = client.get(f"/issues/{lists.full_id(client, 'issue', issue)}")
    (print_json if json else print_issue)(found)


@issues.command()
def resolve(issue: IssueId, project: options.Project = None, json: options.Json = False) -> None:
    """Mark an issue as fixed. A later event reopens it."""
    _set_status(issue, IssueStatus.RESOLVED, "Resolved", project, json)


@issues.command()
def ignore(issue: IssueId, project: options.Project = None, json: options.Json = False) -> None:
    """Keep counting an issue's events, and start no run for them."""
    _set_status(issue, IssueStatus.IGNORED, "Ignored", project, json)


@issues.command()
def reopen(issue: IssueId, project: options.Project = None, json: options.Json = False) -> None:
    """Open an issue that was resolved or ignored."""
    _set_status(issue, IssueStatus.OPEN, "Reopened", project, json)


@issues.command()
def merge(
    survivor: Annotated[str, typer.Argument(metavar="ISSUE", help="The one that stays.")],
    duplicates: Annotated[list[str], typer.Argument(metavar="DUPLICATE...")],
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Move the duplicates' events and runs into ISSUE. This cannot be undone."""

    client = Client(project)
    into, *others = (lists.full_id(client, "issue", one) for one in (survivor, *duplicates))
    merged = client.post(f"/issues/{into}/merge", duplicate_ids=others)
    print_json(merged) if json else print_change("Merged into", merged)


def _set_status(
    issue: str, status: IssueStatus, done: str, project: str | None, as_json: bool
) -> None:

    client = Client(project)
    path = f"/issues/{lists.full_id(client, 'issue', issue)}"
    changed = client.call("PATCH", path, json={"status": status})
    print_json(changed) if as_json else print_change(done, changed)
