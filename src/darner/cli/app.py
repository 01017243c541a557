"""The `darner` command: its global options, and how it ends."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from darner.cli.commands import AllCommands
from darner.cli.terminal.output import warn
from darner.records.problem import Interrupted, Problem

FAULT = 70

app = typer.Typer(
    name="darner",
    cls=AllCommands,
    help="Turn a production error into a fix that proves itself.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("darner", version("darner"))
        raise typer.Exit


@app.callback()
def global_options(
    _version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    # Imports make many objects and no garbage, and the default collects every 700.
    gc.set_threshold(100_000)
    # httpx would load its own command line, and megabytes with it, unless that fails.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except Problem as problem:
        warn(str(problem))
        sys.exit(problem.exit_code)
    except Interrupted as stop:
        warn("Stopped.")
        sys.exit(stop.exit_code)
    except Exception as error:
        if os.environ.get("DARNER_DEBUG"):
            raise
        warn(f"Internal fault ({type(error).__name__}). Run with DARNER_DEBUG=1 to see the trace.")
        sys.exit(FAULT)
    finally:
        gc.freeze()  # Spares the exit a last search for garbage.
