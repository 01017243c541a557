"""`darner notify`"""

import shlex
from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.service.client import Client, Refused
from darner.cli.terminal.asking import read_secret
from darner.cli.terminal.output import print_json, say
from darner.cli.terminal.tables import minute, print_table
from darner.records.notifications import DestinationKind, Topic
from darner.records.problem import Problem

notify = typer.Typer(help="Tell Slack or a webhook what happens.", no_args_is_help=True)

_PATH = "/notification-destinations"
_Named = Annotated[str, typer.Argument(help="The destination's name or ID.")]


@notify.command()
def add(
    kind: Annotated[DestinationKind, typer.Argument(help="What is at the address.")],
    name: Annotated[str | None, typer.Argument(help="By default, the kind.")] = None,
    on: Annotated[
        list[Topic] | None,
        typer.Option(metavar="TOPIC", help=f"Only these, and repeatable: {', '.join(Topic)}."),
    ] = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Add a destination. Its address is a secret, and comes from a prompt or stdin."""

    if name and "://" in name:
        raise Problem(
            "The address must not be an argument, where others can see it.",
            "Give it at the prompt, and clear this line from your shell's history.",
        )
    client, topics = Client(project), on or list(Topic)
    url = read_secret("Address")
    added = client.change("POST", _PATH, kind=kind, name=name or kind, url=url, topics=topics)
    if json:
        return print_json(added)
    say(f"Added {added['name']} ({added['host']}), for {_topics(added)}.")
    if added["signing_secret"]:
        print(f"\nIts signing secret is shown only now:\n\n  {added['signing_secret']}\n")
    return say(f"Try it with `darner notify test {shlex.quote(added['name'])}`.")


@notify.command("list")
def list_destinations(project: options.Project = None, json: options.Json = False) -> None:
    """List the destinations, and what is wrong with any."""

    found = Client(project).read(_PATH)
    if json:
        return print_json(found)
    if not found["data"]:
        return say("There are no destinations. Add one with `darner notify add slack`.")
    rows = [
        (
            *(one["name"], one["kind"], one["host"], _topics(one)),
            *(one["waiting"], one["dropped"], minute(one["last_sent_at"])),
        )
        for one in found["data"]
    ]
    print_table(("Name", "Kind", "Host", "Topics", "Waiting", "Dropped", "Sent (UTC)"), rows)
    if failing := [one for one in found["data"] if one["last_error"]]:
        print()
    for one in failing:
        say(f"{one['name']} failed at {minute(one['last_error_at'], 'UTC')}. {one['last_error']}")
    return None


@notify.command()
def remove(name: _Named, project: options.Project = None, json: options.Json = False) -> None:
    """Remove a destination, with what still waits for it."""

    found = _find(client := Client(project), name)
    client.remove(f"{_PATH}/{found['id']}")
    print_json({"id": found["id"], "removed": True}) if json else say(f"Removed {found['name']}.")


@notify.command()
def test(name: _Named, project: options.Project = None, json: options.Json = False) -> None:
    """Send a test message. Exits 1 if it is not delivered."""

    found = _find(client := Client(project), name)
    sent = client.change("POST", f"{_PATH}/{found['id']}/test")
    if json:
        print_json(sent)
    elif sent["delivered"]:
        say(f"Delivered a test to {found['name']}.")
    else:
        say(f"The test did not reach {found['name']}. {sent['error']}")
    raise typer.Exit(0 if sent["delivered"] else 1)


def _find(client: Client, name: str) -> Any:

    for one in client.read(_PATH)["data"]:
        if name in (one["name"], one["id"]):
            return one
    raise Refused(f"The project has no destination named {name}.", "See `darner notify list`.", 404)


def _topics(destination: Any) -> str:
    return (
        "all topics"
        if len(destination["topics"]) == len(Topic)
        else ", ".join(destination["topics"])
    )
