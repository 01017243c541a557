"""`darner doctor`"""

from pathlib import Path

import typer

from darner.cli import options


def doctor(
    repo: options.Repo = Path(),
    model: options.ModelName = None,
    model_url: options.ModelUrl = None,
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
    """Check the model, sandbox, set-up and baseline before a run.

    The model gets one question of about a hundred tokens. Exits 0 when nothing failed.
    """
    from dataclasses import asdict

    from darner.cli.checkout import Commands, Isolation, own_redactor
    from darner.cli.checkups import check_model, check_repository
    from darner.cli.interrupts import run_interruptibly
    from darner.cli.output import print_json
    from darner.cli.page import Page
    from darner.cli.progress import progress
    from darner.fixing.views import hide_fields
    from darner.records.concurrency import together

    commands = Commands(
        name=resource, setup=setup, test=test, lint=lint, services=services, image=image
    )
    isolation = Isolation(
        backend=sandbox,
        hosts=allow_host,
        no_network=no_network,
        seconds=command_seconds,
        memory_mb=memory_mb,
    )
    redactor = own_redactor()
    with progress() as tell:
        lists = run_interruptibly(
            together(
                check_model(model, model_url),
                check_repository(repo, commands, isolation, redactor.text, tell),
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
