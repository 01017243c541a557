"""`darner runners`"""

from typing import Annotated

import typer

from darner.cli import options
from darner.cli.service.client import Client, Refused
from darner.cli.terminal.asking import confirm, notice
from darner.cli.terminal.output import print_json, say
from darner.cli.terminal.tables import minute, print_table

runners = typer.Typer(help="Add, list and remove sandbox runners.", no_args_is_help=True)

_LOCAL = "Commands run in the server's own sandbox."
_WAITING = "Runs wait until a runner is online."


@runners.command()
def add(
    name: Annotated[str, typer.Argument(help="Such as its machine's.")], json: options.Json = False
) -> None:
    """Add a runner, and print its token this once.

    It will read every project's code, and darner believes what it says of a proof.
    """

    added = Client().post("/runners", name=name)
    if json:
        return print_json(added)
    notice(f"Added {added['name']}. Commands now run on runners alone.")
    notice(
        "On its machine, set DARNER_RUNNER_TOKEN to the token, which is not shown again, and run:"
    )
    notice(f"\n  darner runner {added['server_url']}\n")
    return say(added["token"])


@runners.command("list")
def list_runners(json: options.Json = False) -> None:
    """List the runners, and whether each is online."""

    found = Client().get("/runners")
    if json:
        return print_json(found)
    rows = [
        (
            one["name"],
            one["status"],
            one["slots"] and f"{one['jobs']} of {one['slots']}",
            one["sandbox"],
            one["version"],
            minute(one["seen_at"]) or "never",
        )
        for one in found["data"]
    ]
    if rows:
        print_table(("Name", "Status", "Jobs", "Sandbox", "Version", "Seen (UTC)"), rows)
    if not found["in_use"]:
        notice(f"There are no runners. {_LOCAL}")
    elif not any(one["status"] == "online" for one in found["data"]):
        notice(f"\n{_WAITING}" if rows else f"There are no runners. {_WAITING}")
    return None


@runners.command()
def remove(
    name: Annotated[str, typer.Argument(help="As in `darner runners list`.")],
    json: options.Json = False,
) -> None:
    """End a runner's token at once. Its jobs go to other runners."""

    client = Client()
    known = client.get("/runners")["data"]
    if not (found := [one for one in known if name in (one["name"], one["id"])]):
        raise Refused("There is no such runner.", "See `darner runners list`.", 404)
    client.call("DELETE", f"/runners/{found[0]['id']}")
    if json:
        return print_json({"id": found[0]["id"], "removed": True})
    if len(known) == 1:
        notice("That is the last one. Runs wait for another, or for `darner runners off`.")
    return say(f"Removed {found[0]['name']}.")


@runners.command()
def off(yes: options.Yes = False, json: options.Json = False) -> None:
    """Go back to the server's own sandbox, once every runner is removed."""

    client = Client()
    confirm("Run code that a model wrote in a sandbox on the server's own machine?", yes=yes)
    client.call("DELETE", "/runner-use")
    return print_json({"in_use": False}) if json else say(_LOCAL)
