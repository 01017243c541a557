"""`darner runner`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.inputs import read_input
from darner.cli.service.sign_ins import checked_token
from darner.records.problem import Problem

_SERVERS_OWN = ("DARNER_DATABASE_URL", "DARNER_SECRET_KEY")


def runner(
    url: Annotated[str, typer.Argument(envvar="DARNER_URL", help="The server's address.")],
    token_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Holds its token. Or set DARNER_RUNNER_TOKEN."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=256, metavar="N", help="How many at once. By default, one a core."),
    ] = None,
    sandbox: options.Sandbox = "auto",
    allow_http: Annotated[
        bool, typer.Option("--allow-http", help="Reach another machine without https.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Run a server's sandbox jobs on this machine.

    It connects out, with a token from `darner runners add`, and needs no other secret.
    """
    from darner.cli.processes.runner_life import run_runner
    from darner.runners.link import checked_url

    if found := [name for name in _SERVERS_OWN if os.environ.get(name)]:
        raise Problem(
            f"A runner runs code that a model wrote, so it must not have {' or '.join(found)}.",
            "Start it with an environment of its own.",
        )
    server, token = checked_url(url, allow_http=allow_http), _token(token_file)
    run_runner(server, token, sandbox, jobs or min(os.cpu_count() or 1, 256), as_json=json)


def _token(file: Path | None) -> str:
    from darner.records.tree import decode

    given = os.environ.pop("DARNER_RUNNER_TOKEN", "")
    token = (decode(read_input(str(file), max_mb=1)) if file else given).strip()
    if not token:
        raise Problem(
            "The runner has no token.",
            "Make one with `darner runners add`, and set DARNER_RUNNER_TOKEN or --token-file.",
        )
    return checked_token(token)
