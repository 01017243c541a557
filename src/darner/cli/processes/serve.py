"""`darner serve`"""

from functools import partial
from typing import Annotated

import typer

from darner.cli import options
from darner.records.start_up import uncollected


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, envvar="DARNER_PORT", help="0 takes a free one.")
    ] = 8740,
    host: Annotated[
        str, typer.Option(envvar="DARNER_HOST", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    worker: Annotated[bool, typer.Option(help="Also work runs off, in this process.")] = True,
    json: options.Json = False,
) -> None:
    """Take in errors, group them into issues, and fix those that recur.

    Its state is in DARNER_HOME, or in PostgreSQL with DARNER_DATABASE_URL.
    """
    with uncollected():
        from darner.cli.processes.home import exit_soon
        from darner.cli.processes.serving import announce, run_service

    run_service(host, port, partial(announce, as_json=json), works=worker)
    exit_soon()
