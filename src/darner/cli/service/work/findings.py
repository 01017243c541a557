"""`darner findings`"""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.printing.reviews import print_review, print_reviews
from darner.cli.service import lists
from darner.cli.service.client import Client, Refused
from darner.cli.terminal.asking import confirm, notice
from darner.cli.terminal.output import print_json
from darner.cli.terminal.tables import minute, print_fields
from darner.records.problem import Problem

findings = typer.Typer(help="Read and fix a review's findings.", no_args_is_help=True)

_RISK = (
    "A fix of a review's findings reads, and runs the tests of, a pull request that nobody has "
    "merged, so its author can influence the fix. Signing off says that you accept this, and "
    "lets each project's owner turn review fixes on."
)


@findings.command("list")
def list_findings(
    context: typer.Context,
    number: Annotated[str | None, typer.Argument(metavar="NUMBER", help="A pull request.")] = None,
    limit: lists.Limit = 25,
    cursor: lists.Cursor = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Show a pull request's latest review. With no number, list the reviews."""

    wanted = None if number is None else pull_number(number)
    client = Client(project)
    if wanted:
        (print_json if json else print_review)(_latest_review(client, wanted))
        return
    page = client.read("/reviews", limit=limit, cursor=cursor)
    lists.print_page(
        context,
        page,
        print_reviews,
        "No reviews yet. Ask for one with `darner review NUMBER`.",
        json=json,
    )


@findings.command()
def fix(
    number: Annotated[str, typer.Argument(metavar="NUMBER", help="A pull request.")],
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="FINDING", help="By default, the 20 most severe."),
    ] = None,
    commit: Annotated[
        bool, typer.Option("--commit", help="Commit to its branch, with no stacked pull request.")
    ] = False,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Fix findings of a pull request's latest review."""

    wanted, client = pull_number(number), Client(project)
    review = _latest_review(client, wanted)
    known = [finding["id"] for finding in review["findings"]]
    run = client.post(
        f"/reviews/{review['id']}/fixes",
        finding_ids=[_full_id(given, known, wanted) for given in ids] if ids else None,
        delivery="commit" if commit else "stacked",
    )
    if json:
        print_json(run)
    else:
        way = "a commit to" if commit else "a pull request into"
        print(f"Started run {run['id']}, for {way} the branch of #{wanted}.")
        print(f"Follow it with `darner show --follow {run['id']}`.")


@findings.command("sign-off")
def sign_off(
    note: Annotated[str, typer.Option(metavar="TEXT", help="What was assessed, or a ticket.")] = "",
    show: Annotated[bool, typer.Option("--show", help="Only show the sign-off.")] = False,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Stop all review fixes.")] = False,
    yes: options.Yes = False,
    json: options.Json = False,
) -> None:
    """Record the security sign-off that review fixes need. It takes the instance's owner."""

    if show + withdraw + bool(note) > 1:
        raise Problem("--note, --show and --withdraw do not go together.", "Give one of them.")
    client = Client()
    if show or withdraw:
        state = client.call("GET" if show else "DELETE", "/review-sign-off")
    else:
        notice(_RISK)
        confirm("Sign off on review fixes?", yes=yes)
        state = client.call("PUT", "/review-sign-off", json={"note": note})
    if json:
        print_json(state)
    elif signed := state["sign_off"]:
        at = minute(signed["at"], "UTC")
        print_fields({"Signed off by": signed["by"], "At": at, "Note": signed["note"] or None})
    else:
        print("No sign-off is recorded, so no project can fix a review's findings.")


def pull_number(given: str) -> int:
    if found := re.fullmatch(r"#?([1-9][0-9]{0,8})", given.strip()):
        return int(found[1])
    raise Problem(f"'{given}' is not a pull request's number.", "Give one such as 12.")


def _latest_review(client: Client, number: int) -> Any:
    """A refused request, or a failed review of the same head, does not hide a published one."""

    found = client.read("/reviews", number=number, limit=100)["data"]
    if not found:
        cause = f"Pull request {number} has no review."
        raise Refused(cause, f"Ask for one with `darner review {number}`.", 404)
    own = [one for one in found if one["head_sha"] == found[0]["head_sha"]]
    latest = next((one for one in own if one["status"] == "published"), found[0])
    return client.get(f"/reviews/{latest['id']}")


def _full_id(given: str, known: Sequence[str], number: int) -> str:
    found = [one for one in known if len(given) >= 4 and one.startswith(given.lower())]
    if len(found) != 1:
        raise Problem(
            f"'{given}' names no one finding of the latest review.",
            f"Copy an ID from `darner findings list {number}`.",
        )
    return found[0]
