"""`darner slack`."""

import typer

slack = typer.Typer(help="Take reports from Slack.", no_args_is_help=True)
