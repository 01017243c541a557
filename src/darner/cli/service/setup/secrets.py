"""`darner secrets`"""

from typing import Annotated
from urllib.parse import quote

import typer

from darner.cli import options
from darner.cli.inputs import read_input
from darner.cli.service.client import Client
from darner.cli.terminal.asking import notice, read_secret
from darner.cli.terminal.output import print_json, say
from darner.cli.terminal.tables import minute, print_table
from darner.records.problem import Problem

secrets = typer.Typer(
    help="Name the values that darner must never show, send or commit.", no_args_is_help=True
)


@secrets.command("set")
def set_secrets(
    name: Annotated[str | None, typer.Argument(help="Such as STRIPE_KEY.")] = None,
    env_file: Annotated[
        str | None, typer.Option(metavar="FILE", help="Take the secrets of a .env file, or of -.")
    ] = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Store a secret, from a prompt or stdin. It can't be read back.

    It needs 8 characters or more. Of a URL with a password, the password is the secret.
    """

    if bool(name) == bool(env_file):
        raise Problem("Give a name or --env-file.", "The value comes from a prompt or stdin.")
    if name and "=" in name:
        raise Problem(
            "A value must not be an argument, where others can see it.",
            "Give the name alone, and clear this line from your shell's history.",
        )
    client = Client(project)
    values = {name: read_secret(f"Value of {name}")} if name else _from_file(env_file or "")
    saved = client.change("PUT", "/secrets", values=values)
    print_json(saved) if json else say(f"Stored {', '.join(sorted(values))}.")


def _from_file(name: str) -> dict[str, str]:
    from darner.cli.service.setup.env_file import read_variables, secrets_among

    variables = read_variables(name, read_input(name, max_mb=1))
    found = secrets_among(variables)
    if rest := sorted(variables.keys() - found.keys()):
        notice(f"Left out, as too short or not secret: {', '.join(rest)}.")
    if not found:
        raise Problem(f"{name} holds no secret.", "Store one with `darner secrets set NAME`.")
    return found


@secrets.command("list")
def list_secrets(project: options.Project = None, json: options.Json = False) -> None:
    """List the secrets' names."""

    found = Client(project).read("/secrets")
    if json:
        return print_json(found)
    if not found["data"]:
        return say("There are no secrets. Store one with `darner secrets set NAME`.")
    rows = [(one["name"], minute(one["updated_at"])) for one in found["data"]]
    return print_table(("Name", "Set (UTC)"), rows)


@secrets.command()
def delete(name: str, project: options.Project = None, json: options.Json = False) -> None:
    """Forget a secret. darner then no longer knows to hide it."""

    Client(project).remove(f"/secrets/{quote(name, safe='', errors='replace')}")
    print_json({"name": name, "deleted": True}) if json else say(f"Deleted {name}.")
