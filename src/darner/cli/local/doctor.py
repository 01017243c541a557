"""`darner doctor`"""

from pathlib import Path

import typer

from darner.cli import options
from darner.cli.option_groups import Commands, Isolation, Target, with_groups
from darner.cli.terminal.output import print_json
from darner.cli.terminal.progress import progress


@with_groups
def doctor(
    *,
    repo: options.Repo = Path(),
    model: options.ModelName = None,
    model_url: options.ModelUrl = None,
    commands: Commands,
    isolation: Isolation,
    target: Target,
    json: options.Json = False,
) -> None:
    """Check the model, sandbox, set-up and baseline before a run.

    With a forge token set, also its permissions and the workflow gate.
    The model gets one question of about a hundred tokens. Exits 0 when nothing failed.
    """
    import asyncio
    from dataclasses import asdict

    from darner.cli.interrupts import run_interruptibly
    from darner.cli.local.checkups import check_model, check_repository
    from darner.cli.local.forge_checkups import check_forge
    from darner.cli.secrets import own_redactor
    from darner.cli.terminal.page import Page
    from darner.fixing.hiding import hide_fields
    from darner.records.concurrency import together

    redactor = own_redactor()
    with progress() as tell:
        lists = run_interruptibly(
            together(
                check_model(model, model_url),
                check_repository(repo, commands, isolation, tell),
                asyncio.to_thread(check_forge, repo, target, redactor),
            )
        )
    checkups = hide_fields([asdict(each) for found in lists for each in found], redactor)
    is_ready = all(checkup["status"] != "failed" for checkup in checkups)
    if json:
        print_json({"ok": is_ready, "checks": checkups})
    else:
        page = Page()
        for checkup in checkups:
            style = {"ok": "green", "warning": "yellow", "failed": "bold red"}[checkup["status"]]
            page.heading(checkup["name"], checkup["status"], style)
            page.say(checkup["message"])
            if checkup["output"]:
                page.block(checkup["output"], most=15)
            if checkup["remedy"]:
                page.say(checkup["remedy"], label="Next:")
    if not is_ready:
        raise typer.Exit(1)
