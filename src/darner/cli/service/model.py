"""`darner model`."""

import typer

model = typer.Typer(help="Choose the server's model.", no_args_is_help=True)
