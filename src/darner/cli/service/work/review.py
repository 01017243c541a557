"""`darner review`"""

import time
from pathlib import Path
from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.option_groups import Spending, with_groups
from darner.cli.printing.reviews import print_checkout_review, print_review
from darner.cli.service.client import Client
from darner.cli.service.work.findings import pull_number
from darner.cli.terminal.output import print_json
from darner.cli.terminal.progress import progress
from darner.records.problem import Problem

_POLL_SECONDS = 0.5
_STEPS = {
    "queued": "Queued",
    "scanning": "Reading the changes",
    "publishing": "Publishing the findings",
}


@with_groups
def review(
    *,
    number: Annotated[
        str | None, typer.Argument(metavar="NUMBER", help="A pull request of the project.")
    ] = None,
    wait: Annotated[bool, typer.Option(help="Wait for the findings.")] = True,
    project: options.Project = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="BRANCH", help="Review this checkout's commits since that branch."),
    ] = None,
    repo: options.Repo = Path(),
    model: options.ModelName = None,
    model_url: options.ModelUrl = None,
    spending: Spending,
    transcript: options.TranscriptFile = None,
    json: options.Json = False,
) -> None:
    """Review a pull request, and publish the findings on it.

    With --base, review a checkout and only print them; that needs no server.
    Exits 1 when there are findings, or the review fails.
    """
    if (number is None) == (base is None):
        raise Problem(
            "Give a pull request's number or --base, and not both.",
            "Run `darner review 12`, or `darner review --base main` in a checkout.",
        )
    if base is not None:
        from darner.cli.local.model_access import model_opener
        from darner.cli.local.review import review_checkout

        found = review_checkout(repo, base, model_opener(model, model_url, transcript), spending)
    elif model or model_url or transcript or spending != Spending() or repo != Path():
        raise Problem(
            "The server reviews a pull request with its own copy, model and limits.",
            "Use the options for those with --base.",
        )
    else:
        found = _on_server(number or "", project, wait=wait)
    if json:
        print_json(found)
    else:
        (print_review if base is None else print_checkout_review)(found)
    if found["findings"] or found.get("status") == "failed":
        raise typer.Exit(1)


def _on_server(number: str, project: str | None, *, wait: bool) -> Any:

    wanted, client = pull_number(number), Client(project)
    found, told = client.change("POST", "/reviews", number=wanted), None
    with progress() as tell:
        while wait and (step := _STEPS.get(found["status"])):
            if (line := found["reason"]["message"] if found["reason"] else step) != told:
                tell(told := line)
            time.sleep(_POLL_SECONDS)
            found = client.get(f"/reviews/{found['id']}")
    return found
