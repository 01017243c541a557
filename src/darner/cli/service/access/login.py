"""`darner login`, `darner logout` and `darner whoami`"""

import os
import re
from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.folders import home_folder
from darner.cli.service.access.tokens import kind_of
from darner.cli.service.client import Client, Refused
from darner.cli.service.sign_ins import LOGIN_FILE, SignIn, read_sign_in, save_sign_in
from darner.cli.terminal.asking import read_secret
from darner.cli.terminal.output import print_json, say, warn
from darner.cli.terminal.tables import minute, print_fields
from darner.records.problem import Problem

_SERVER = r"https?://[^\s/@?#]+(?:/[^\s?#]*)?"
_LINK = rf"({_SERVER})/login\?code=(\w+)"


def login(
    link: Annotated[str | None, typer.Argument(help="A one-time link from an owner.")] = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="A server, with a token from a prompt or stdin."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Sign in to a server."""

    if link and not url and (found := re.fullmatch(_LINK, link.strip())):
        redeemed = Client(sign_in=SignIn(found[1], "")).post("/sign-in", code=found[2])
        sign_in = SignIn(found[1], redeemed["token"])
    elif url and not link and re.fullmatch(_SERVER, url):
        sign_in = SignIn(url.rstrip("/"), read_secret("Token"))
    else:
        raise Problem(
            "darner needs a whole sign-in link, or else --url https://HOST.",
            "An owner gets a link from `darner member add` or `darner member link`.",
        )
    me = Client(sign_in=sign_in).get("/me")
    save_sign_in(home_folder() / LOGIN_FILE, sign_in)
    if os.environ.get("DARNER_TOKEN"):
        warn("DARNER_TOKEN is set, and is used in place of this sign-in until you unset it.")
    _show(sign_in, me, json=json)


def logout(json: options.Json = False) -> None:
    """End the sign-in that `darner login` made."""

    file, revoked = home_folder() / LOGIN_FILE, False
    if not (sign_in := read_sign_in(file)):
        raise Problem("There is no sign-in from `darner login` here.", "See `darner whoami`.")
    file.unlink()
    client = Client(sign_in=sign_in)
    try:
        me = client.get("/me")
        # A project's token may be in use elsewhere.
        if revoked := bool(me["person_id"]):
            client.call("DELETE", f"/tokens/{me['token']['id']}", params={"keep_made": True})
    except Refused as refusal:
        if refusal.status != 401:
            remedy = "The token is gone from here, but still works: revoke it with `darner token`."
            raise Refused(refusal.cause, remedy) from None
    if json:
        return print_json({"url": sign_in.url, "revoked": revoked})
    return say(f"Signed out of {sign_in.url}.")


def whoami(json: options.Json = False) -> None:
    """Show the server, and who you are there."""

    client = Client()
    _show(client.sign_in, client.get("/me"), json=json)


def _show(sign_in: SignIn, me: dict[str, Any], *, json: bool) -> None:

    if json:
        return print_json({"url": sign_in.url, **me})
    # A project's token, or one that only reads, can do less than its role would say.
    has_role = me["person_id"] and not me["token"]["read_only"]
    projects = (one["name"] + (f" ({one['role']})" if has_role else "") for one in me["projects"])
    return print_fields(
        {
            "Server": sign_in.url,
            "Signed in as": me["name"] + " (the instance's owner)" * me["instance_owner"],
            "Projects": ", ".join(projects) or "none",
            "Token": kind_of(me["token"]),
            "Expires": minute(me["token"]["expires_at"], "UTC") or "never",
        }
    )
