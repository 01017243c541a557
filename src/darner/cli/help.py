"""`darner --version`, and `darner --help` with its commands listed by what they are for."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer.core import TyperGroup

if TYPE_CHECKING:
    from typer._click import Context, HelpFormatter

_SECTIONS = {
    "In a checkout": "fix prove review errors check demo init doctor",
    "Set up the service": "serve worker model project git forge secrets enable disable settings",
    "Connect it": "sentry slack aikido notify mcp",
    "Send to it": "deploy logs sourcemaps sarif",
    "Follow its work": "status issues backlog list show runs scans findings stats resources",
    "Decide on fixes": "approvals approve reject open ci freeze unfreeze",
    "Operate it": "pause runner runners resume budget backup restore rotate-key move audit",
    "Access": "login logout whoami member token",
}


class GroupedHelp(TyperGroup):
    """A command that no section names is listed last."""

    def format_commands(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        left = {name: command for name, command in self.commands.items() if not command.hidden}
        width = max(map(len, left))
        for title, names in {**_SECTIONS, "More": " ".join(left)}.items():
            rows = [
                (name.ljust(width), left.pop(name).get_short_help_str(formatter.width - 6 - width))
                for name in names.split()
                if name in left
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("darner", version("darner"))
        raise typer.Exit


def global_options(
    _version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass
