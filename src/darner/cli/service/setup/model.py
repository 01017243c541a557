"""`darner model`"""

from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.service.client import Client
from darner.cli.terminal.asking import read_secret
from darner.cli.terminal.output import print_json, say
from darner.cli.terminal.tables import print_fields
from darner.models.choice import ENDPOINT, PROVIDERS
from darner.records.problem import Problem

model = typer.Typer(help="Choose the server's model.", no_args_is_help=True)


@model.command("set")
def set_model(
    name: Annotated[
        str, typer.Argument(help="PROVIDER or PROVIDER:NAME. With --url, an endpoint's model.")
    ],
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="An OpenAI-compatible endpoint.")
    ] = None,
    provider_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Another address for the provider's own API.")
    ] = None,
    with_key: Annotated[
        bool, typer.Option("--with-key", help="Ask for an endpoint's key, or read it from stdin.")
    ] = False,
    keep_key: Annotated[
        bool, typer.Option("--keep-key", help="Use the key that is saved for this address.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Try a model with one tiny call, and save it.

    A provider's key is asked for, or read from stdin.
    """

    provider, _, wanted = (ENDPOINT, "", name) if url else name.partition(":")
    if (url and provider_url) or not (url or provider in PROVIDERS):
        raise Problem(
            "darner needs a provider, or else an endpoint's address.",
            "Write anthropic, openai or google, with :NAME if you like, or give --url.",
        )
    client, asks = Client(), with_key or not (url or keep_key)
    key = read_secret(f"Key for {url or provider_url or provider}") if asks else None
    new = {"provider": provider, "model": wanted or None, "url": url or provider_url, "key": key}
    saved = client.call("PUT", "/model", json=new)
    if not json:
        say("The model answered and called a tool, so it is saved.\n")
    _show(saved, json=json)


@model.command()
def show(json: options.Json = False) -> None:
    """Show the model, its price and its limits."""

    _show(Client().get("/model"), json=json)


@model.command()
def clear(json: options.Json = False) -> None:
    """Forget the saved model and its key."""

    _show(Client().call("DELETE", "/model"), json=json)


def _show(answer: dict[str, Any], *, json: bool) -> None:

    if json:
        return print_json(answer)
    if not (chosen := answer["model"]):
        return say(answer["problem"])
    is_saved = chosen["source"] == "saved"
    print_fields(
        {
            "Model": chosen["model"],
            "Provider": chosen["provider"],
            "Address": chosen["url"],
            "Key": "set" if chosen["has_key"] else "none",
            "From": "the instance's owner" if is_saved else "the server's environment",
        }
    )
    return say(f"\n{chosen['limits']}")
