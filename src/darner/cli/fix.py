"""`darner fix`"""

from pathlib import Path
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.option_groups import Commands, Isolation, Spending, with_groups
from darner.records.problem import Problem


@with_groups
def fix(
    *,
    error: Annotated[
        str,
        typer.Argument(
            metavar="ERROR",
            help="A file with a stack trace, log or Sentry event; - for stdin; a Sentry issue URL.",
        ),
    ],
    repo: options.Repo = Path(),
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

    Your working tree and current branch stay as they are. Exits 0 with a proven fix.
    """
    import sys

    from darner.cli.model_access import model_opener

    if transcript and transcript.resolve() == Path(error).resolve():
        raise Problem(f"The transcript would overwrite {error}.", "Give it another name.")
    open_model = model_opener(model, model_url, transcript)

    from darner.cli.checkout import Checkout
    from darner.cli.error_input import load_error
    from darner.cli.local_run import LocalRun, finish
    from darner.cli.secrets import own_redactor

    checkout = Checkout(repo, commands)
    asks = bool(sys.stdin and sys.stdin.isatty()) and not json
    event = load_error(error, pick=issue, source_maps=source_maps or (), interactive=asks)
    located = checkout.locate(event)
    finish(
        LocalRun(checkout, isolation, own_redactor(), spending).fix(located, open_model),
        as_json=json,
    )
