"""`darner findings`."""

import typer

findings = typer.Typer(help="Read and fix a review's findings.", no_args_is_help=True)
