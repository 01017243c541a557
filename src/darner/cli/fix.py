"""`darner fix`"""

from pathlib import Path
from typing import Annotated

import typer

from darner.cli import options


def fix(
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
    max_cost: Annotated[
        float, typer.Option(min=0, metavar="USD", help="Spend no more on the model.")
    ] = 2.0,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Use no more tokens in all.")
    ] = None,
    max_steps: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Make no more model calls.")
    ] = None,
    max_minutes: Annotated[
        float, typer.Option(min=0, metavar="N", help="Time limit for the whole run.")
    ] = 30,
    transcript: options.TranscriptFile = None,
    setup: options.Setup = None,
    test: options.Test = None,
    lint: options.Lint = None,
    services: options.Services = None,
    resource: options.ResourceName = None,
    sandbox: options.Backend = "auto",
    image: options.Image = None,
    allow_host: options.AllowHost = None,
    no_network: options.NoNetwork = False,
    command_seconds: options.CommandSeconds = 900,
    memory_mb: options.MemoryMb = 4096,
    json: options.Json = False,
) -> None:
    """Diagnose an error, and leave a proven fix on a new branch.

    Your working tree and current branch stay as they are. Exits 0 with a proven fix.
    """
    import sys

    from darner.cli.model_access import model_opener

    open_model = model_opener(model, model_url, transcript)

    from darner.cli.checkout import Checkout, Commands, Isolation, own_redactor
    from darner.cli.error_input import load_error
    from darner.cli.local_run import LocalRun, finish
    from darner.models.budget import Allowance

    redactor = own_redactor()
    commands = Commands(
        name=resource, setup=setup, test=test, lint=lint, services=services, image=image
    )
    checkout = Checkout(repo, commands)
    asks = sys.stdin.isatty() and not json
    event = load_error(error, pick=issue, source_maps=source_maps or (), interactive=asks)
    located = checkout.locate(event)
    isolation = Isolation(
        backend=sandbox,
        hosts=allow_host,
        no_network=no_network,
        seconds=command_seconds,
        memory_mb=memory_mb,
    )
    allowance = Allowance(max_cost, max_tokens or Allowance.tokens, max_steps or Allowance.steps)
    run = LocalRun(checkout, isolation, redactor, allowance, seconds=max_minutes * 60)
    finish(run.fix(located, open_model), as_json=json)
