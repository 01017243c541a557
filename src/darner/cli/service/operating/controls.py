"""`darner pause`, `darner resume` and `darner budget`"""

from typing import Annotated, Any

import typer

from darner.cli import options
from darner.cli.service.client import Client
from darner.cli.terminal.output import print_json, say
from darner.cli.terminal.tables import print_table

budget = typer.Typer(help="Show or change what runs may spend, in all projects together.")


def pause(json: options.Json = False) -> None:
    """Stop every project's runs from calling the model. Errors still come in."""
    saved = _change(paused=True)
    print_json(saved) if json else say("Paused. Runs wait in the queue until `darner resume`.")


def resume(json: options.Json = False) -> None:
    """Let runs go on after a pause."""
    saved = _change(paused=False)
    print_json(saved) if json else say("Resumed.")


@budget.callback(invoke_without_command=True)
def show(context: typer.Context, json: options.Json = False) -> None:
    if context.invoked_subcommand:
        context.default_map = {"set": {"json": json}}
        return

    (print_json if json else _print_budget)(Client().get("/controls"))


@budget.command("set")
def set_budget(
    run: Annotated[float | None, typer.Option(metavar="USD", help="For one run.")] = None,
    day: Annotated[float | None, typer.Option(metavar="USD", help="For a UTC day.")] = None,
    run_tokens: Annotated[
        int | None, typer.Option(metavar="N", help="For one run, if the model has no price.")
    ] = None,
    day_tokens: Annotated[
        int | None, typer.Option(metavar="N", help="For a UTC day, if the model has no price.")
    ] = None,
    run_minutes: Annotated[float | None, typer.Option(metavar="N", help="For one run.")] = None,
    json: options.Json = False,
) -> None:
    """Change limits. One that you leave out keeps its value."""
    limits = {
        "run_cost_usd": run,
        "daily_cost_usd": day,
        "run_unpriced_tokens": run_tokens,
        "daily_unpriced_tokens": day_tokens,
        "run_minutes": run_minutes,
    }
    if not (given := {name: limit for name, limit in limits.items() if limit is not None}):
        raise typer.BadParameter("Give a limit, such as --day 50.")
    (print_json if json else _print_budget)(_change(**given))


def _change(**controls: Any) -> Any:

    return Client().call("PATCH", "/controls", json=controls)


def _print_budget(controls: dict[str, Any]) -> None:

    spent = controls["spent_today"]
    dollars = controls["run_cost_usd"], controls["daily_cost_usd"], spent["cost_usd"]
    tokens = controls["run_unpriced_tokens"], controls["daily_unpriced_tokens"]
    print_table(
        ("", "A run", "A day", "Spent today (UTC)"),
        [
            ("Cost", *(f"${amount:,.2f}" for amount in dollars)),
            ("Tokens with no price", *(f"{n:,}" for n in (*tokens, spent["unpriced_tokens"]))),
            ("Minutes", f"{controls['run_minutes']:g}", None, None),
        ],
    )
    if controls["paused"]:
        say("\nEvery project is paused. Run `darner resume` to go on.")
