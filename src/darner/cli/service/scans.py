"""`darner scans`."""

import typer

scans = typer.Typer(help="Follow Code Quality scans.", no_args_is_help=True)
