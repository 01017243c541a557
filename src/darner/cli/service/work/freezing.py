"""`darner freeze` and `darner unfreeze`"""

from datetime import UTC, datetime
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.printing.merge_schedule import freeze_words
from darner.cli.service.client import Client
from darner.cli.terminal.output import print_json, say


def freeze(
    until: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d", "%Y-%m-%dT%H:%M"], help="When it ends, in UTC."),
    ] = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Stop darner from merging a project's fixes. They still open, and wait."""
    if until is None:
        return _save(project, {"frozen": True, "frozen_until": None}, json=json)
    if (end := until.replace(tzinfo=UTC)) <= datetime.now(UTC):
        raise typer.BadParameter("That time has passed. It is read as UTC.", param_hint="--until")
    return _save(project, {"frozen": False, "frozen_until": end.isoformat()}, json=json)


def unfreeze(project: options.Project = None, json: options.Json = False) -> None:
    """End a freeze, so that waiting fixes merge."""
    _save(project, {"frozen": False, "frozen_until": None}, json=json)


def _save(project: str | None, schedule: dict[str, object], *, json: bool) -> None:

    saved = Client(project).change("PATCH", "/settings", merge_schedule=schedule)
    words = freeze_words(saved["merge_schedule"]) or "not frozen"
    print_json(saved) if json else say(f"Merging is {words}.")
