"""`darner member`"""

import shlex
from typing import Annotated, Any, Literal

import typer

from darner.cli import options
from darner.cli.service.access.tokens import print_also_revoked
from darner.cli.service.client import Client, Refused
from darner.cli.terminal.output import print_json, say
from darner.cli.terminal.tables import minute, print_table

member = typer.Typer(help="Give people a role in a project, and a way in.", no_args_is_help=True)


@member.command()
def add(
    name: str,
    role: Annotated[
        Literal["owner", "maintainer", "viewer"],
        typer.Option(help="An owner configures, a maintainer starts runs, a viewer reads."),
    ] = "viewer",
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Add a person or change their role, and print a link that signs them in."""

    added = Client(project).change("PUT", "/members", name=name, role=role)
    if json:
        return print_json(added)
    say(f"{added['name']} now has the role {added['role']}.")
    _print_link(added["link"])
    return print_also_revoked(added, name)


@member.command("list")
def list_members(project: options.Project = None, json: options.Json = False) -> None:
    """List a project's members."""

    found = Client(project).read("/members")
    if json:
        return print_json(found)
    rows = [
        (one["name"], one["role"] + " of the instance" * one["instance_owner"])
        for one in found["data"]
    ]
    return print_table(("Name", "Role"), rows)


@member.command()
def remove(name: str, project: options.Project = None, json: options.Json = False) -> None:
    """Take a person's access to a project away, with the tokens that they made for it."""

    client = Client(project)
    found = [one for one in client.read("/members")["data"] if name in (one["name"], one["id"])]
    if not found:
        raise Refused(f"The project has no member named {name}.", "See `darner member list`.", 404)
    done = client.remove(f"/members/{found[0]['id']}")
    if json:
        return print_json({"id": found[0]["id"], "deleted": True, **done})
    say(f"Removed {name}.")
    return print_also_revoked(done, name)


@member.command()
def link(
    name: Annotated[
        str | None, typer.Argument(help="By default, you. The instance's owner can name anyone.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Print a new sign-in link."""

    (print_json if json else _print_link)(Client().post("/sign-in-links", name=name))


def _print_link(link: dict[str, Any]) -> None:

    where = " to this project alone" * bool(link["project_id"])
    say(f"This signs in{where}. It works once, until {minute(link['expires_at'], 'UTC')}:\n")
    say(f"  darner login {shlex.quote(link['url'])}")
