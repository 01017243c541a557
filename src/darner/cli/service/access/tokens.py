"""`darner token`"""

import re
from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.service.client import Client, Refused
from darner.cli.service.lists import SHORT_ID
from darner.cli.terminal.asking import notice
from darner.cli.terminal.output import print_json, say
from darner.cli.terminal.tables import minute, print_table
from darner.records.problem import Problem

token = typer.Typer(help="Make and revoke tokens for scripts and CI.", no_args_is_help=True)


@token.command()
def create(
    name: Annotated[str, typer.Argument(help="What it is for.")] = "token",
    project: Annotated[
        str | None,
        typer.Option("--project", metavar="NAME", help="Make this project's token, not your own."),
    ] = None,
    days: Annotated[
        str | None, typer.Option(metavar="N|never", help="How long it works. By default, 90.")
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="It can change nothing.")] = False,
    trusted_deploys: Annotated[
        bool,
        typer.Option("--trusted-deploys", help="Vouch for the deploys that it reports."),
    ] = False,
    json: options.Json = False,
) -> None:
    """Make a token, and print it this once."""

    if days is not None and not re.fullmatch("[0-9]{1,9}|never", days):
        raise Problem("--days is not a number of days.", "Write one like 30, or never.")
    if project == "":
        raise Problem("--project is empty.", "Name one, or leave it out for a personal token.")
    client = Client(project)
    made = client.post(
        "/tokens",
        name=name,
        project_id=client.project_id if project else None,
        days=days if days in (None, "never") else int(days),
        read_only=read_only,
        trusted_deploys=trusted_deploys,
    )
    if json:
        return print_json(made)
    until = minute(made["expires_at"], "UTC") or "never"
    notice(f"Made {made['name']} ({kind_of(made)}). Expires: {until}. It is not shown again.")
    return say(made["token"])


@token.command("list")
def list_tokens(json: options.Json = False) -> None:
    """List your tokens, and those of the projects that you own."""

    found = Client().get("/tokens")
    print_json(found) if json else _print_tokens(found["data"])


@token.command()
def revoke(
    which: Annotated[str, typer.Argument(metavar="ID|NAME", help="As in `darner token list`.")],
    keep_made: Annotated[
        bool, typer.Option("--keep-made", help="Spare the tokens and sign-ins that it made.")
    ] = False,
    json: options.Json = False,
) -> None:
    """End a token at once, and whatever it made."""

    client = Client()
    known = client.get("/tokens")["data"]
    found = [one for one in known if which in (one["id"], one["id"][:SHORT_ID], one["name"])]
    if not found:
        raise Refused("You have no such token.", "See `darner token list`.", 404)
    if len(found) > 1:
        raise Problem("Several tokens have that name.", "Give an ID from `darner token list`.")
    done = client.call("DELETE", f"/tokens/{found[0]['id']}", params={"keep_made": keep_made})
    if json:
        return print_json({"id": found[0]["id"], "revoked": True, **done})
    say(f"Revoked {found[0]['name']}.")
    return print_also_revoked(done, "it")


def print_also_revoked(answer: dict[str, Any], maker: str) -> None:
    if answer["also_revoked"]:
        say(f"\nThese came from {maker}, and are revoked too:")
        _print_tokens(answer["also_revoked"])


def _print_tokens(tokens: list[dict[str, Any]]) -> None:

    rows = [
        (
            one["id"][:SHORT_ID],
            one["name"],
            one["person"],
            kind_of(one),
            minute(one["expires_at"]) or "never",
        )
        for one in tokens
    ]
    print_table(("ID", "Name", "Person", "Kind", "Expires (UTC)"), rows)


def kind_of(token: dict[str, Any]) -> str:
    traits = {
        "personal": token["person"],
        f"project {token['project']}": token["project"],
        "read-only": token["read_only"],
        "trusted deploys": token["trusted_deploys"],
    }
    return ", ".join(trait for trait, present in traits.items() if present)
