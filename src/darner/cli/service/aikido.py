"""`darner aikido`."""

import typer

aikido = typer.Typer(help="Fix what Aikido finds.", no_args_is_help=True)
