"""`darner status`, `darner enable` and `darner disable`"""

from typing import Any

from darner.cli import options
from darner.cli.printing.settings import availability, print_settings, print_status
from darner.cli.service.client import Client, Refused
from darner.cli.service.setup.state import is_paused, read_capabilities, read_obstacles
from darner.cli.terminal.asking import confirm, notice
from darner.cli.terminal.output import print_json
from darner.records.consent import Consent, enabling
from darner.records.plurals import counted


def status(project: options.Project = None, json: options.Json = False) -> None:
    """Show whether darner is on for a project, and what is missing."""

    client = Client(project)
    settings, capabilities = client.read("/settings"), read_capabilities(client)
    paused, obstacles = is_paused(client), read_obstacles(client, settings)
    if not json:
        return print_status(settings, capabilities, obstacles, paused=paused)
    state = "connected" if settings["repository"] else "not_connected"
    known = {"repository_state": state, "paused": paused, "capabilities": [*capabilities.values()]}
    return print_json(
        settings | availability(capabilities) | known | {"merge_obstacles": obstacles}
    )


def enable(
    project: options.Project = None, yes: options.Yes = False, json: options.Json = False
) -> None:
    """Turn darner on for a project. It says what that sends and costs, and asks first."""

    client = Client(project)
    settings, capabilities = settings_to_change(client), read_capabilities(client)
    backlog = None if settings["enabled"] else client.read("/backlog")
    in_person = bool(backlog) and client.get("/me")["in_person"]
    agree(enabling(capabilities.get("model"), backlog, in_person=in_person), yes=yes)
    saved = save(client, {"enabled": True}, capabilities, json=json)
    if started := len(saved["started_runs"]):
        notice(f"\nQueued {counted(started, 'run')}. See `darner list`.")


def disable(project: options.Project = None, json: options.Json = False) -> None:
    """Turn darner off for a project. Errors still come in, and past runs stay readable."""

    client = Client(project)
    settings_to_change(client)
    save(client, {"enabled": False}, {}, json=json)


def settings_to_change(client: Client) -> Any:
    """Refuses a credential that can't change them, before anything is asked or sent."""

    settings = client.read("/settings")
    if not settings["can_update"]:
        raise Refused(
            "Only an owner of the project changes its settings, with a personal token that writes.",
            "Run `darner login`, and unset DARNER_TOKEN if it holds another token.",
            403,
        )
    return settings


def agree(consent: Consent, *, yes: bool) -> None:
    for warning in consent.warnings:
        notice(warning)
    confirm(consent.question, yes=yes)


def save(
    client: Client, change: dict[str, Any], capabilities: dict[str, Any], *, json: bool
) -> Any:

    saved = client.change("PATCH", "/settings", **change)
    print_json(saved) if json else print_settings(saved, capabilities, paused=is_paused(client))
    return saved
