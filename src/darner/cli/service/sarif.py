"""`darner sarif`."""

import typer

sarif = typer.Typer(help="Fix what a SARIF file reports.", no_args_is_help=True)
