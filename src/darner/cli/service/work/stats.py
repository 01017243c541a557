"""`darner stats` and `darner resources`"""

from typing import Annotated

import typer

from darner.cli import options
from darner.cli.printing.stats import print_stats
from darner.cli.service.client import Client
from darner.cli.terminal.output import print_json
from darner.cli.terminal.tables import minute, print_table

Days = Annotated[int, typer.Option(min=1, max=90, metavar="N", help="UTC days, with today.")]
Category = Annotated[str | None, typer.Option(metavar="NAME", help="Count only its runs.")]


def stats(
    days: Days = 30,
    category: Category = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Count issues taken on, and fixes opened, merged, live and resolved, by day."""

    client = Client(project)
    found = client.read("/stats", days=days, category=category)
    return print_json(found) if json else print_stats(found)


def resources(
    days: Days = 30,
    category: Category = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """List resources with their issues and pull requests, and flag a jump in issues."""

    client = Client(project)
    found = client.read("/resources", days=days, category=category)
    if json:
        return print_json(found)
    rows = [
        (
            one["resource"]["type"].replace("_", " "),
            one["resource"]["name"] + " (deleted)" * one["deleted"],
            minute(one["last_analyzed_at"]) or "never",
            one["issues_opened"],
            one["pull_requests_opened"],
            f"issue rate jumped: {one['anomaly']['reason']}" if one["anomaly"]["flagged"] else "",
        )
        for one in found["data"]
    ]
    return print_table(("Type", "Name", "Last analyzed (UTC)", "Issues", "Fix PRs", ""), rows)
