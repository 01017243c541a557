"""`darner logs`"""

from typing import Annotated

import typer

from darner.cli import options
from darner.cli.inputs import open_input
from darner.cli.service.client import Client
from darner.cli.terminal.output import print_json, warn

logs = typer.Typer(help="Send logs to the server.", no_args_is_help=True)


@logs.command()
def send(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A log, or - to follow a pipe.")],
    resource: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose log it is, if there are several.")
    ] = None,
    environment: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, production.")
    ] = None,
    release: Annotated[
        str | None, typer.Option(metavar="NAME", help="The version or commit that wrote it.")
    ] = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Find the errors in a log, and count them in the project's issues.

    Only the errors leave this machine. One whose line has a time counts once, however often
    it is sent.
    """
    from darner.cli.service.sending.log_sending import Shipment

    with open_input(file) as stream:
        shipment = Shipment(Client(project), resource, environment, release)
        shipment.send_all("the input" if file == "-" else file, stream)
    totals = shipment.totals
    if json:
        print_json({**totals, "issues": len(shipment.issue_ids)})
    else:
        print(shipment.summary())
    if totals["capped"]:
        warn(
            f"{totals['capped']:,} would have made issues past the hourly cap. Send the log again "
            "in an hour, or raise DARNER_NEW_ISSUES_PER_HOUR on the server."
        )
    if totals["unreadable"]:
        warn(f"{totals['unreadable']:,} could not be recorded: too large, or unreadable.")
    if totals["capped"] or totals["unreadable"]:
        raise typer.Exit(1)
