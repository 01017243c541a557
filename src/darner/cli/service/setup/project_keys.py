"""`darner project key`"""

import re
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.service.client import Client
from darner.cli.terminal.output import print_json, say
from darner.cli.terminal.tables import print_table
from darner.records.problem import Problem

key = typer.Typer(help="The keys that events come in by.", no_args_is_help=True)


@key.command()
def add(
    resource: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose events. Needed if there are several.")
    ] = None,
    browser: Annotated[
        bool, typer.Option("--browser", help="For a page or an app, where anyone can read it.")
    ] = False,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Add a key, and print its DSN."""

    added = Client(project).change("POST", "/keys", resource=resource, browser=browser)
    if json:
        return print_json(added)
    say(f"Added a {_kind(browser)} key for {added['resource']}.\n")
    return print_sdk_lines(added["dsn"], browser=browser)


@key.command("list")
def list_keys(project: options.Project = None, json: options.Json = False) -> None:
    """List the keys that work."""

    found = Client(project).read("/keys")
    if json:
        return print_json(found)
    rows = [(one["resource"], _kind(one["browser"]), one["dsn"]) for one in found["data"]]
    return print_table(("Resource", "Kind", "DSN"), rows)


@key.command()
def revoke(
    key: Annotated[str, typer.Argument(help="The key, or its whole DSN.")],
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Refuse events that come with a key."""

    if not (found := re.fullmatch(r"(?:https?://)?([0-9a-f]{32})(?:@.*)?", key.strip())):
        raise Problem("That is neither a key nor a DSN.", "See `darner project key list`.")
    Client(project).remove(f"/keys/{found[1]}")
    print_json({"key": found[1], "revoked": True}) if json else say("The key is revoked.")


def print_sdk_lines(dsn: str, *, browser: bool = False) -> None:
    if not browser:
        say(f'  Python      sentry_sdk.init(dsn="{dsn}")')
    say(f'  JavaScript  Sentry.init({{ dsn: "{dsn}" }})')


def _kind(browser: bool) -> str:
    return "browser" if browser else "server"
