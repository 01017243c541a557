"""`darner sentry`"""

from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.service.client import Client, Refused
from darner.cli.terminal.asking import secret_from
from darner.cli.terminal.output import print_json, printable
from darner.records.problem import Problem

sentry = typer.Typer(help="Read issues from a Sentry or GlitchTip.", no_args_is_help=True)

_PATH = "/sentry-connections"
_PRODUCTS = {"sentry": "Sentry", "glitchtip": "GlitchTip"}
_PUBLIC = "public, so their fixes never merge by themselves (see --server-side)"


@sentry.command()
def connect(
    url: Annotated[str, typer.Argument(help="A project's page, or the server's address.")],
    org: Annotated[str | None, typer.Option(metavar="SLUG", help="The organization.")] = None,
    sentry_project: Annotated[
        str | None, typer.Option(metavar="SLUG", help="The project there, or its number.")
    ] = None,
    server_side: Annotated[
        bool, typer.Option("--server-side", help="Its DSN is in no browser and no app.")
    ] = False,
    resource: Annotated[
        str | None, typer.Option(metavar="NAME", help="The resource that its errors come from.")
    ] = None,
    webhook: Annotated[
        bool, typer.Option("--webhook", help="Also take a client secret: SENTRY_WEBHOOK_SECRET.")
    ] = False,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Follow a project's issues, or give a connection a new token and options.

    The token comes from SENTRY_AUTH_TOKEN, a prompt or stdin. It needs the scopes event:read,
    project:read and, to resolve issues there, event:write.
    """

    client = Client(project)
    made = client.change(
        "POST",
        _PATH,
        url=url,
        organization=org,
        sentry_project=sentry_project,
        token=secret_from("SENTRY_AUTH_TOKEN", "Token"),
        webhook_secret=secret_from("SENTRY_WEBHOOK_SECRET", "Client secret") if webhook else None,
        server_side=server_side,
        resource=resource,
    )
    if json:
        return print_json(made)
    print(f"Connected {_described(made)}\n")
    return print("Its open issues are being imported. Only a new occurrence starts a run.")


@sentry.command()
def status(project: options.Project = None, json: options.Json = False) -> None:
    """Show each connection's last poll, and what is wrong with it."""

    client = Client(project)
    found = client.read(_PATH)
    if json:
        return print_json(found)
    none = "There are no connections. Make one with `darner sentry connect URL`."
    return print("\n\n".join(map(_described, found["data"])) or none)


@sentry.command()
def disconnect(
    which: Annotated[
        str | None, typer.Argument(metavar="[CONNECTION]", help="Its id, or ORG/PROJECT.")
    ] = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Stop reading, and erase the token. The issues stay."""

    client = Client(project)
    found = [
        one
        for one in client.read(_PATH)["data"]
        if which in (None, one["id"], one["sentry_project"], _name(one))
    ]
    if not found:
        raise Refused("The project has no such connection.", "See `darner sentry status`.", 404)
    if len(found) > 1:
        raise Problem("Several connections match.", "Give an id from `darner sentry status`.")
    client.remove(f"{_PATH}/{found[0]['id']}")
    if json:
        return print_json(found[0])
    return print(printable(f"Disconnected {_name(found[0])}. Revoke its token there too."))


def _name(connection: Any) -> str:
    return f"{connection['organization']}/{connection['sentry_project']}"


def _described(one: Any) -> str:
    unread = f", and {one['unread_count']} with events to fetch" if one["unread_count"] else ""
    error = one["last_error"] or {}
    facts = {
        "ID": one["id"],
        "Resource": one["resource"],
        "Follows": ", ".join(one["environments"]) or "no environment",
        "Events": "server-side" if one["server_side"] else _PUBLIC,
        "Webhook": one["webhook_url"],
        "Issues": one["polled_at"] and f"{one['issue_count']}{unread}",
        "Last poll": one["polled_at"] or "not yet",
        "Error": error and f"{error['message']} ({error['time']})",
        "Remedy": error.get("remedy"),
        "Next poll": error and one["next_poll_at"],
        "Note": one["note"],
    }
    lines = [f"  {name:<10} {fact}" for name, fact in facts.items() if fact]
    heading = f"{_name(one)} on {_PRODUCTS[one['product']]} at {one['server']}"
    return printable("\n".join([heading, *lines]))
