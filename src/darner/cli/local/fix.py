"""`darner fix`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.option_groups import Commands, Isolation, Spending, Target, with_groups
from darner.records.problem import Problem


@with_groups
def fix(
    *,
    error: Annotated[
        str,
        typer.Argument(
            metavar="ERROR",
            help="A file with a stack trace, log, failed build or Sentry event; - for stdin;"
            " the URL of an issue on Sentry, GitHub or Gitea.",
        ),
    ],
    repo: options.Repo = Path(),
    pr: Annotated[bool, typer.Option("--pr", help="Also open a pull request.")] = False,
    target: Target,
    issue: options.IssueNumber = None,
    source_maps: options.SourceMaps = None,
    model: options.ModelName = None,
    model_url: options.ModelUrl = None,
    spending: Spending,
    transcript: options.TranscriptFile = None,
    commands: Commands,
    isolation: Isolation,
    json: options.Json = False,
) -> None:
    """Diagnose an error, and leave a proven fix on a new branch.

    Your working tree and current branch stay as they are. Exits 0 with a proven fix;
    with --pr, once its pull request is open.
    """
    import sys

    from darner.cli.local.model_access import model_opener

    if target != Target() and not pr:
        raise Problem("The options for a pull request do nothing without --pr.", "Add --pr.")
    if transcript and transcript.resolve() == Path(error).resolve():
        raise Problem(f"The transcript would overwrite {error}.", "Give it another name.")
    open_model = model_opener(model, model_url, transcript)

    from darner.cli.local.assignment import of_input
    from darner.cli.local.checkout import Checkout
    from darner.cli.local.error_input import is_url
    from darner.cli.local.run import LocalRun, finish
    from darner.cli.secrets import own_redactor

    checkout, redactor = Checkout(repo, commands), own_redactor()
    assignment = publisher = None
    with ExitStack() as forges:
        if is_url(error):
            from darner.cli.local.forge_issue import read_forge_issue

            assignment = read_forge_issue(error, checkout, redactor)
        if assignment is None:
            asks = bool(sys.stdin and sys.stdin.isatty()) and not json
            assignment = of_input(checkout, error, issue, source_maps or (), asks)
        if pr:
            from darner.cli.local.forge_access import open_destination, remote_url
            from darner.cli.local.pull_request import Publisher

            # A pull request closes an issue by its number, so it goes to the issue's repository.
            url = error if assignment.issue_url else remote_url(checkout.repository, target.remote)
            to = open_destination(url, redactor)
            forges.callback(to.forge.close)
            publisher = Publisher(to, checkout, assignment.subject, target)
        run = LocalRun(checkout, isolation, redactor, spending, publisher)
        finish(run.fix(assignment, open_model), as_json=json)
