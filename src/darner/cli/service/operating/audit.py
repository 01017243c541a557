"""`darner audit`"""

from functools import partial
from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.service import lists
from darner.cli.service.client import Client
from darner.cli.terminal.tables import minute, print_table
from darner.records.audit_words import actor_words, changes_of, target_words


def audit(
    context: typer.Context,
    action: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as token.revoke, or token.")
    ] = None,
    actor: Annotated[
        str | None, typer.Option(metavar="NAME", help="A person's or a token's.")
    ] = None,
    days: Annotated[int | None, typer.Option(min=1, metavar="N", help="The last N days.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every project's entries, and the instance's own.")
    ] = False,
    limit: lists.Limit = 25,
    cursor: lists.Cursor = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """List who changed or approved what, newest first."""

    if everything and project:
        raise typer.BadParameter("It contradicts --project.", param_hint="--all")
    client = Client(project)
    page = client.get(
        "/audit",
        project_id=None if everything else client.project_id,
        action=action,
        actor=actor,
        days=days,
        limit=limit,
        cursor=cursor,
    )
    rows = partial(_print_entries, with_projects=everything)
    lists.print_page(context, page, rows, "No entries found.", json=json)


def _print_entries(entries: list[dict[str, Any]], *, with_projects: bool) -> None:

    rows = [
        (
            minute(entry["at"]),
            *[entry["project_name"]] * with_projects,
            actor_words(entry),
            entry["action"],
            target_words(entry) or None,
            "; ".join(f"{name}: {words}" for name, words in changes_of(entry)) or None,
        )
        for entry in entries
    ]
    headings = ("Time (UTC)", *["Project"] * with_projects, "Who", "Action", "Of", "Details")
    print_table(headings, rows, cut="Details")
