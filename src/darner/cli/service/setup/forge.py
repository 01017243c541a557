"""`darner forge`"""

import shlex
from enum import StrEnum
from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.inputs import read_input
from darner.cli.service.client import Client
from darner.cli.terminal.asking import read_secret
from darner.cli.terminal.output import print_json, say
from darner.forges.addresses import GITHUB, server_address
from darner.records.problem import Problem
from darner.records.tree import decode

forge = typer.Typer(
    help="Connect the server to GitHub or Gitea. For the instance's owner.", no_args_is_help=True
)

Account = Annotated[str, typer.Argument(help="Its login, its forge's address or its id.")]

_KINDS = {"gitea_token": "Gitea token", "github_token": "GitHub token", "github_app": "GitHub App"}


class Kind(StrEnum):
    GITEA = "gitea"
    GITHUB = "github"


@forge.command()
def add(
    kind: Annotated[Kind, typer.Argument(metavar="gitea|github")],
    url: Annotated[str | None, typer.Argument(help="By default, github.com.")] = None,
    app_id: Annotated[str | None, typer.Option(metavar="ID", help="A GitHub App's.")] = None,
    key: Annotated[
        str | None, typer.Option(metavar="FILE", help="The App's .pem file, or - for stdin.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Add an account, or give it a new credential.

    A token is asked for, or read from stdin.
    """

    if kind is Kind.GITEA and (not url or app_id or key):
        raise Problem("Gitea takes its address and a token.", "Run `darner forge add gitea URL`.")
    if bool(app_id) != bool(key):
        raise Problem("An App has an id and a key.", "Give both --app-id and --key.")
    client, server = Client(), _server(url or GITHUB)
    if key:
        credential = {"app_id": app_id, "private_key": _private_key(key)}
    else:
        credential = {"token": read_secret(f"Token for {server}")}
    added = client.post("/forges", forge=kind, url=server, **credential)
    if json:
        return print_json(added)
    say(f"Added {added['login']} on {added['url']}.\n")
    say("darner polls, so a webhook is optional. It makes darner answer sooner:")
    say(f"  URL     {added['webhook_url']}\n  Secret  {added['webhook_secret']}")
    if not added["projects"] and not added["unlinked_projects"]:
        say("\nNext, run `darner git connect URL`.")
    return _say_unlinked([added])


@forge.command("create-app")
def create_app(
    org: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its owner. By default, you.")
    ] = None,
    url: Annotated[str, typer.Option("--url", help="An Enterprise Server's address.")] = GITHUB,
    json: options.Json = False,
) -> None:
    """Create a GitHub App for darner, in your browser."""

    made = Client().post("/forge-apps", url=_server(url), organization=org)
    if json:
        return print_json(made)
    say("Open this link where you are signed in to GitHub. It works once, within 15 minutes.\n")
    return say(f"  {made['link']}\n\nWhen the App is installed, run `darner git connect URL`.")


@forge.command("list")
def list_accounts(json: options.Json = False) -> None:
    """List the accounts, and people's logins."""

    client = Client()
    accounts = client.get("/forges")
    if json:
        return print_json(accounts)
    if not accounts["data"]:
        return say("There are no forge accounts. Add one with `darner forge add` or `create-app`.")
    logins = client.get("/forge-logins")["data"]
    for one in accounts["data"]:
        projects = ", ".join(project["name"] for project in one["projects"])
        people = ", ".join(
            f"{p['person']} is {p['login']}" for p in logins if p["url"] == one["url"]
        )
        say(f"{one['login']} on {one['url']} ({_KINDS[one['kind']]})\n  ID        {one['id']}")
        say(f"  Projects  {projects or 'none'}\n  People    {people or 'none'}")
        say(f"  Sign-in   {'on' if one['signs_people_in'] else 'off'}")
    return _say_unlinked(accounts["data"])


@forge.command("sign-in")
def sign_in(
    account: Account,
    client_id: Annotated[str | None, typer.Argument(help="None turns sign-in off.")] = None,
    json: options.Json = False,
) -> None:
    """Let people sign in with the forge, through an OAuth application or an App.

    The client's secret is asked for, or read from stdin.
    """

    client = Client()
    found = _account(client, account)
    path = f"/forges/{found['id']}/client"
    if not client_id:
        client.call("DELETE", path)
        return print_json({"callback_url": None}) if json else say("Its client is forgotten.")
    new = {"client_id": client_id, "client_secret": read_secret("Client secret")}
    saved = client.call("PUT", path, json=new)
    if json:
        return print_json(saved)
    say(f"People can sign in with {found['url']}. The client's redirect address there must be:")
    return say(f"  {saved['callback_url']}")


@forge.command()
def remove(account: Account, json: options.Json = False) -> None:
    """Forget an account. Its projects get no pull requests until they are connected again."""

    client = Client()
    found = _account(client, account)
    client.call("DELETE", f"/forges/{found['id']}")
    if json:
        return print_json(found)
    say(f"Removed {found['login']} on {found['url']}. Revoke its credential there too.")
    for project in found["projects"]:
        say(f"{project['name']} now has no forge.")
    return None


@forge.command()
def login(
    person: Annotated[str, typer.Argument(help="Their name in darner. Yours may be `owner`.")],
    name: Annotated[str | None, typer.Argument(metavar="[LOGIN]", help="None forgets it.")] = None,
    url: Annotated[str | None, typer.Option("--url", help="Which forge, of several.")] = None,
    json: options.Json = False,
) -> None:
    """Record who a person is on the forge, for the changes that need push access."""

    client = Client()
    servers = {_server(url)} if url else {one["url"] for one in client.get("/forges")["data"]}
    if not servers:
        raise Problem("There are no forge accounts.", "Add one with `darner forge add`.")
    if len(servers) > 1:
        raise Problem("There are several forges.", f"Give --url: {', '.join(sorted(servers))}.")
    change = {"person": person, "url": servers.pop(), "login": name}
    logins = client.call("PUT", "/forge-logins", json=change)
    if json:
        return print_json(logins)
    return say(f"{person} {f'is {name}' if name else 'has no login'} on {change['url']}.")


def _account(client: Client, named: str) -> Any:
    names = {named, server_address(named)}
    found = [a for a in client.get("/forges")["data"] if names & {a["id"], a["login"], a["url"]}]
    if len(found) != 1:
        count = "Several forge accounts match" if found else "No forge account matches"
        raise Problem(f"{count} that.", "Give an id from `darner forge list`.")
    return found[0]


def _server(url: str) -> str:
    if server := server_address(url):
        return server
    raise Problem("The forge's address is not a URL.", "Write it as https://HOST.")


def _private_key(file: str) -> str:
    if "PRIVATE KEY-----" not in (key := decode(read_input(file, max_mb=1)).strip()):
        raise Problem("The file holds no private key.", "Give the .pem file that GitHub made.")
    return key


def _say_unlinked(accounts: list[Any]) -> None:
    projects = {one["name"]: one["url"] for each in accounts for one in each["unlinked_projects"]}
    if projects:
        say("\nThese projects get no pull requests until you connect them again:")
    for name, url in projects.items():
        say(f"  darner git connect {shlex.quote(url)} --project {shlex.quote(name)}")
