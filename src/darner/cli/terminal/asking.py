"""Asks the person at the terminal. Questions go to stderr, so that stdout stays the answer."""

import os
import sys

import typer

from darner.cli.inputs import read_input
from darner.cli.terminal.output import printable
from darner.records.problem import Problem
from darner.records.tree import decode


class Declined(Problem):
    exit_code = 1


def notice(text: str) -> None:
    sys.stdout.flush()
    print(printable(text), file=sys.stderr)


def confirm(question: str, *, yes: bool) -> None:
    """Only a terminal can answer: a pipe that happens to hold `y` can't."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise Declined("Nothing was changed: there is no terminal to ask on.", "Add --yes.")
    print(f"{printable(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Declined("Nothing was changed.", "Answer y to go on.")


def read_secret(label: str) -> str:
    """From a prompt or a pipe. An argument would be seen by other users, and in the history."""
    if sys.stdin.isatty():
        return str(typer.prompt(printable(label), hide_input=True, err=True)).strip()
    if value := decode(read_input("-", max_mb=1)).strip():
        return value
    raise Problem("There is nothing on stdin.", "Pipe the value in, or run this in a terminal.")


def secret_from(variable: str, label: str) -> str:
    """From that environment variable, and otherwise as `read_secret` does."""
    try:
        return os.environ.get(variable, "").strip() or read_secret(label)
    except Problem as problem:
        raise Problem(problem.cause, f"Set {variable}, or run this in a terminal.") from None
