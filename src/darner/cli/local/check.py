"""`darner check`: the verdicts of darner's rules, offline."""

import typer

from darner.cli.local.check_patch import check_patch
from darner.cli.local.check_workflows import check_workflows

check = typer.Typer(
    help="See what darner's rules decide, offline.", no_args_is_help=True, rich_markup_mode=None
)
check.command("patch")(check_patch)
check.command("workflows")(check_workflows)
