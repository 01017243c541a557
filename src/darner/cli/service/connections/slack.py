"""`darner slack`"""

import sys
from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.service.client import Client, Refused
from darner.cli.terminal.asking import confirm, notice, read_secret
from darner.cli.terminal.output import print_json, say
from darner.cli.terminal.tables import minute, print_table
from darner.records.problem import Problem

slack = typer.Typer(help="Take reports from Slack.", no_args_is_help=True)

_WORKSPACES, _CHANNELS = "/slack/workspaces", "/slack/channels"
_Events = Annotated[
    bool, typer.Option("--events", help="Have Slack call darner's public address, with no socket.")
]
_Channel = Annotated[str, typer.Argument(help="The channel's name or ID.")]


@slack.command()
def manifest(events: _Events = False, json: options.Json = False) -> None:
    """Print the manifest to create the Slack app from."""

    print_json(Client().get("/slack/manifest", mode="events" if events else "socket"))
    if not json:
        notice("Paste it at https://api.slack.com/apps, under Create New App > From a manifest.")


@slack.command()
def connect(
    events: _Events = False,
    url: Annotated[str | None, typer.Option(help="Slack's API, if it is not at slack.com.")] = None,
    json: options.Json = False,
) -> None:
    """Connect a workspace. Its two secrets come from prompts, or from two lines on stdin."""

    client, second = Client(), "signing_secret" if events else "app_token"
    body = _secrets("bot_token", second) | ({"url": url} if url else {})
    connected = client.post(_WORKSPACES, **body)
    if json:
        return print_json(connected)
    say(f"Connected {connected['name']}.")
    if events:
        say("In the app's Event Subscriptions, have Slack verify the request URL.")
    return say(f"Invite @{connected['bot_name']} to a channel, then run `darner slack bind NAME`.")


@slack.command()
def status(json: options.Json = False) -> None:
    """List the workspaces, and what is wrong with any."""

    found = Client().get(_WORKSPACES)
    if json:
        return print_json(found)
    if not (known := found["data"]):
        return say("No workspace is connected. Start with `darner slack manifest`.")
    modes = {None: "events", True: "socket, listening", False: "socket, not listening"}
    rows = [
        (one["name"], one["team_id"], modes[one["listening"]], minute(one["last_heard_at"]))
        for one in known
    ]
    print_table(("Workspace", "ID", "Mode", "Last heard (UTC)"), rows)
    return _print_errors({one["name"]: one["error"] for one in known})


@slack.command()
def disconnect(
    workspace: Annotated[str, typer.Argument(help="The workspace's name or ID.")],
    yes: options.Yes = False,
    json: options.Json = False,
) -> None:
    """Forget a workspace's secrets, and remove its channels from every project."""

    client = Client()
    found = _named(client.get(_WORKSPACES), workspace, "workspace", "status")
    confirm(f"Disconnect {found['name']}, and remove its channels from every project?", yes=yes)
    client.call("DELETE", f"{_WORKSPACES}/{found['id']}")
    _print_removed(found, f"Disconnected {found['name']}.", json=json)


@slack.command()
def bind(
    channel: _Channel,
    per_day: Annotated[
        int | None, typer.Option(help="Reports that it may make in 24 hours. At first, 20.")
    ] = None,
    per_person: Annotated[
        int | None, typer.Option(help="How many of them one person may make. At first, 5.")
    ] = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Have mentions in a channel start runs in the project, or change its limits."""

    limits = {"reports_per_day": per_day, "reports_per_person": per_person}
    bound = Client(project).change("POST", _CHANNELS, channel=channel, **limits)
    if json:
        return print_json(bound)
    return say(
        f"A mention in #{bound['name']} now starts a run: up to {bound['reports_per_day']} a day, "
        f"and {bound['reports_per_person']} for each person."
    )


@slack.command("list")
def list_channels(project: options.Project = None, json: options.Json = False) -> None:
    """List the project's channels."""

    found = Client(project).read(_CHANNELS)
    if json:
        return print_json(found)
    if not (bound := found["data"]):
        return say("No channel is bound. Bind one with `darner slack bind NAME`.")
    counts = ("reports_today", "reports_per_day", "reports_per_person")
    rows = [
        (f"#{one['name']}", one["id"], one["workspace"], *map(one.get, counts)) for one in bound
    ]
    print_table(("Channel", "ID", "Workspace", "Last 24 h", "Per day", "Per person"), rows)
    return _print_errors({f"#{one['name']}": one["last_error"] for one in bound})


@slack.command()
def remove(channel: _Channel, project: options.Project = None, json: options.Json = False) -> None:
    """Remove a channel from the project. Its runs go on."""

    client = Client(project)
    found = _named(client.read(_CHANNELS), channel.removeprefix("#"), "channel", "list")
    client.remove(f"{_CHANNELS}/{found['id']}")
    _print_removed(found, f"Removed #{found['name']}.", json=json)


def _secrets(*names: str) -> dict[str, str]:

    labels = [name.replace("_", " ") for name in names]
    if sys.stdin.isatty():
        values = [read_secret(label.capitalize()) for label in labels]
    elif len(values := read_secret("").split()) != len(names):
        raise Problem(
            "There are not two lines on stdin.", f"Give the {', then the '.join(labels)}."
        )
    return dict(zip(names, values, strict=True))


def _named(listed: Any, name: str, kind: str, command: str) -> Any:

    found = [one for one in listed["data"] if name in (one["name"], one["id"], one.get("team_id"))]
    if len(found) > 1:
        raise Problem(f"Several {kind}s are named {name}.", "Give the ID.")
    if not found:
        raise Refused(f"There is no {kind} named {name}.", f"See `darner slack {command}`.", 404)
    return found[0]


def _print_errors(errors: dict[str, str | None]) -> None:
    if any(errors.values()):
        print()
    for name, error in errors.items():
        if error:
            say(f"{name}: {error}")


def _print_removed(found: Any, said: str, *, json: bool) -> None:
    print_json({"id": found["id"], "removed": True}) if json else say(said)
