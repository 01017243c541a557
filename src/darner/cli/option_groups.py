"""Sets of options that several commands take whole."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from typing import Annotated, Any

from typer import Option

from darner.cli.options import Sandbox
from darner.records.defaults import (
    COMMAND_MEMORY_MB,
    COMMAND_SECONDS,
    RUN_COST_USD,
    RUN_MINUTES,
)


def _command(flag: str, about: str) -> Any:
    return Option(flag, metavar="CMD", help=about)


def _number(flag: str, least: float, about: str) -> Any:
    return Option(flag, min=least, metavar="N", help=about)


@dataclass(frozen=True)
class Commands:
    """They override darner.toml and detection."""

    setup: Annotated[
        list[str] | None, _command("--setup", "Installs dependencies. Repeatable.")
    ] = None
    test: Annotated[list[str] | None, _command("--test", "Runs the tests. Repeatable.")] = None
    lint: Annotated[list[str] | None, _command("--lint", "Runs a linter. Repeatable.")] = None
    services: Annotated[str | None, _command("--services", "Starts the tests' database.")] = None
    resource: Annotated[
        str | None, Option(metavar="NAME", help="The part of a monorepo to use.")
    ] = None
    image: Annotated[str | None, Option(metavar="NAME", help="Run in this container image.")] = None
    build: Annotated[list[str] | None, _command("--build", "Builds the code. Repeatable.")] = None


@dataclass(frozen=True)
class Isolation:
    sandbox: Sandbox = "auto"
    allow_host: Annotated[
        list[str] | None, Option(metavar="HOST", help="Set-up reaches only these. Repeatable.")
    ] = None
    no_network: Annotated[bool, Option("--no-network", help="Set-up reaches nothing.")] = False
    command_seconds: Annotated[int, _number("--command-seconds", 1, "Time for one command.")] = (
        COMMAND_SECONDS
    )
    memory_mb: Annotated[int, _number("--memory-mb", 64, "Memory for one command.")] = (
        COMMAND_MEMORY_MB
    )


@dataclass(frozen=True)
class Spending:
    max_cost: Annotated[
        float | None,
        _number("--max-cost", 0, f"Dollars for the model; {RUN_COST_USD:g} by default."),
    ] = None
    max_tokens: Annotated[int | None, _number("--max-tokens", 1, "Tokens in all.")] = None
    max_steps: Annotated[int | None, _number("--max-steps", 1, "Calls to the model.")] = None
    max_minutes: Annotated[float, _number("--max-minutes", 0, "Time for the whole run.")] = (
        RUN_MINUTES
    )


@dataclass(frozen=True)
class Target:
    """Where a pull request goes, and which CI to trust with it."""

    remote: Annotated[
        str | None, Option(metavar="NAME", help="The forge's remote; origin by default.")
    ] = None
    base: Annotated[
        str | None, Option(metavar="BRANCH", help="Open against this, not the default branch.")
    ] = None
    trust_job: Annotated[
        list[str] | None,
        Option(metavar="SHA256", help="This CI job holds no fix, until edited. Repeatable."),
    ] = None
    trust_ci: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="This outside service or status may run a fix. Repeatable."),
    ] = None
    allow_ungated_workflows: Annotated[
        bool, Option("--allow-ungated-workflows", help="Open past the workflow gate.")
    ] = False


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer each field of a group as an option, and hands the command the group."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        n: p.annotation for n, p in declared.items() if is_dataclass(p.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def flattened(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field: given.pop(field) for field in fields[name]})
        command(**given)

    flat = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name in declared
        for parameter in (fields[name].values() if name in groups else [declared[name]])
    ]
    vars(flattened)["__signature__"] = inspect.Signature(flat)
    flattened.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return flattened
