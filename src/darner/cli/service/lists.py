"""What commands that list things share: their options, short ids and the way to the next page."""

import re
import shlex
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from darner.cli.service.client import Client, Refused
from darner.cli.terminal.output import print_json, printable
from darner.records.problem import Problem

SHORT_ID = 8
_FULL_ID = r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

Limit = Annotated[int, typer.Option(min=1, max=100, metavar="N", help="How many on a page.")]
Cursor = Annotated[str | None, typer.Option(help="Where the page before ended.")]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="Its ID, or the start of it.")]
Resource = Annotated[str | None, typer.Option(metavar="NAME", help="A resource's name or id.")]


def full_id(client: Client, kind: str, given: str) -> str:
    """An id, from as much of its start as tells it from the others in the project."""

    if re.fullmatch(_FULL_ID, given):
        return given
    remedy = f"Copy one from `darner {'list' if kind == 'run' else f'{kind}s list'}`."
    if not re.fullmatch(r"[0-9a-fA-F-]{4,36}", given):
        raise Problem(f"'{given}' is not an ID, nor 4 or more characters of its start.", remedy)
    found = client.read(f"/{kind}s", id_prefix=given, limit=5)["data"]
    if not found:
        raise Refused(f"The project has no {kind} with that ID.", remedy, 404)
    if len(found) > 1:
        ids = ", ".join(one["id"] for one in found)
        raise Problem(f"Several {kind}s start with {given}: {ids}.", "Give more of the ID.")
    return str(found[0]["id"])


def resource_id(client: Client, given: str | None) -> str | None:

    if given is None or re.fullmatch(_FULL_ID, given):
        return given
    for one in client.read("/resources")["data"]:
        if one["resource"]["name"] == given:
            return str(one["resource"]["id"])
    raise Refused(f"The project has no resource named {given}.", "See `darner resources`.", 404)


def print_page(
    context: typer.Context,
    page: dict[str, Any],
    print_rows: Callable[[Any], None],
    when_empty: str,
    *,
    json: bool,
) -> None:
    if json:
        print_json(page)
    elif page["data"]:
        print_rows(page["data"])
        _hint_next_page(context, page)
    else:
        print(when_empty)


def _hint_next_page(context: typer.Context, page: dict[str, Any]) -> None:
    """On stderr, so that stdout holds only the table."""
    if not page["next_cursor"]:
        return
    words = context.command_path.split()
    for option in context.command.params:
        value = context.params.get(option.name or "")
        if option.name != "cursor" and value not in (None, option.default):
            words += [option.opts[0], *[str(value)] * (value is not True)]
    command = shlex.join([*words, "--cursor", page["next_cursor"]])
    sys.stdout.flush()
    print(f"\nNext page: {printable(command)}", file=sys.stderr)
