"""`darner backlog`"""

from typing import Any

from darner.cli import options
from darner.cli.printing.issues import print_issues
from darner.cli.service.client import Client
from darner.cli.terminal.output import print_json
from darner.records.consent import ceiling
from darner.records.plurals import counted


def backlog(project: options.Project = None, json: options.Json = False) -> None:
    """Preview the runs that `darner enable` would start, and the most that they could cost."""

    client = Client(project)
    found = client.read("/backlog")
    (print_json if json else _print_backlog)(found)


def _print_backlog(found: dict[str, Any]) -> None:
    priced = found["priced"]
    if found["enabled"]:
        print("darner is already on.")
    else:
        _print_waiting("Starts when the owner turns darner on", found["starts_now"], priced)
    print()
    _print_waiting("Starts when seen again", found["when_seen_again"], priced)
    print(f"\nAll projects together spend at most {ceiling(found['daily_limit'], priced)} a day.")
    if not priced:
        print("A model with no known price is limited in tokens.")


def _print_waiting(heading: str, waiting: dict[str, Any], priced: bool | None) -> None:

    if not (count := waiting["count"]):
        print(f"{heading}: nothing.")
        return
    most = ceiling(waiting["at_most"], priced)
    print(f"{heading}: {counted(count, 'run')}, at most {most}.")
    print_issues(waiting["issues"])
    if more := count - len(waiting["issues"]):
        print(f"And {more:,} more.")
