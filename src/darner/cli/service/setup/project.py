"""`darner project`"""

from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.service.client import Client
from darner.cli.service.lists import resource_id
from darner.cli.service.setup.project_keys import key, print_sdk_lines
from darner.cli.terminal.asking import confirm
from darner.cli.terminal.output import print_json, say
from darner.cli.terminal.tables import print_fields, print_table
from darner.records.statuses import ResourceType

project = typer.Typer(help="Make projects, and their keys and resources.", no_args_is_help=True)
resource = typer.Typer(help="The parts that are deployed on their own.", no_args_is_help=True)
project.add_typer(key, name="key")
project.add_typer(resource, name="resource")


@project.command()
def create(name: str, json: options.Json = False) -> None:
    """Make a project, and print the DSN that its SDKs send to."""

    made = Client().post("/projects", name=name)
    if json:
        return print_json(made)
    say(f"Made the project {made['name']}. Point its Sentry SDK at darner:\n")
    print_sdk_lines(made["dsn"])
    return say("\nNext, run `darner git connect` in its checkout, and then `darner enable`.")


@project.command("list")
def list_projects(json: options.Json = False) -> None:
    """List the projects that you can read."""

    found = Client().get("/projects")
    if json:
        return print_json(found)
    if not found["data"]:
        return say("There are no projects. Make one with `darner project create NAME`.")
    rows = [(one["name"], one["role"], one["id"]) for one in found["data"]]
    return print_table(("Name", "Your role", "ID"), rows)


@project.command()
def show(
    name: Annotated[str | None, typer.Argument(help="Its name or id.")] = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Show a project's DSN and resources."""

    client = Client(name or project)
    found = client.get(f"/projects/{client.project_id}")
    if json:
        return print_json(found)
    labels = {"Project": "name", "ID": "id", "Your role": "role", "DSN": "dsn"}
    print_fields({label: found[field] for label, field in labels.items()})
    print()
    return _print_resources(found["resources"])


@project.command()
def delete(
    name: Annotated[str, typer.Argument(help="Its name or id.")],
    yes: options.Yes = False,
    json: options.Json = False,
) -> None:
    """Delete a project with its issues, events, runs, keys, tokens and secrets."""

    if not name:
        raise typer.BadParameter("The name is empty.")
    client = Client(name)
    found = client.get(path := f"/projects/{client.project_id}")
    confirm(f"Delete {found['name']} for good, with all of its issues and runs?", yes=yes)
    client.call("DELETE", path)
    print_json({"id": found["id"], "deleted": True}) if json else say(f"Deleted {found['name']}.")


@resource.command()
def add(
    name: str,
    kind: Annotated[
        ResourceType | None, typer.Option("--type", help="By default, service.")
    ] = None,
    root: Annotated[
        str | None, typer.Option(metavar="DIR", help="Its folder, from the repository's top.")
    ] = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Add a resource, or change its type or root."""

    saved = Client(project).change("PUT", "/resources", name=name, type=kind, root=root)
    print_json(saved) if json else _print_resources([saved])


@resource.command()
def remove(name: str, project: options.Project = None, json: options.Json = False) -> None:
    """Remove a resource and revoke its keys. Its issues and runs stay."""

    client = Client(project)
    found = resource_id(client, name)
    client.remove(f"/resources/{found}")
    print_json({"id": found, "deleted": True}) if json else say(f"Removed {name} and its keys.")


def _print_resources(resources: list[Any]) -> None:

    rows = [
        (one["name"], one["type"], one["root"] or None, "darner.toml" if one["declared"] else None)
        for one in resources
    ]
    print_table(("Resource", "Type", "Root", "Declared in"), rows)
