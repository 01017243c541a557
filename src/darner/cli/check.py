"""`darner check`: the verdicts of darner's rules, offline."""

import typer

check = typer.Typer(
    help="See what darner's rules decide, offline.", no_args_is_help=True, rich_markup_mode=None
)
