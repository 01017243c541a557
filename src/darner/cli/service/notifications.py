"""`darner notify`."""

import typer

notify = typer.Typer(help="Tell Slack or a webhook what happens.", no_args_is_help=True)
