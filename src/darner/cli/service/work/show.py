"""`darner show`"""

import sys
import time
from collections.abc import Callable
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.printing.runs import status_words
from darner.cli.printing.transcripts import print_transcript
from darner.cli.service.client import Client, Refused
from darner.cli.service.lists import RunId, full_id
from darner.cli.terminal.output import Json, print_json, printable
from darner.cli.terminal.progress import progress
from darner.records.problem import Problem

_POLL_SECONDS = 0.5
_PATIENCE_SECONDS = 300


class NoDiff(Problem):
    exit_code = 1


def show(
    run_id: RunId,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Print its progress until it ends.")
    ] = False,
    diff: Annotated[
        bool, typer.Option("--diff", help="Print only the fix, for `git apply`.")
    ] = False,
    transcript: Annotated[
        bool, typer.Option("--transcript", help="Print what it said to its model, and the replies.")
    ] = False,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Show a run: its diagnosis, fix, proof and review."""

    if diff and json:
        raise Problem("--diff and --json do not go together.", "The JSON has the diff in it.")
    if diff and transcript:
        raise Problem("--diff and --transcript do not go together.", "Ask for one at a time.")
    client = Client(project)
    path = f"/runs/{full_id(client, 'run', run_id)}"
    run = client.get(path)
    if follow:
        with progress() as tell:
            run = followed(run, lambda: client.get(path), tell)
    if transcript:
        calls = client.get(f"{path}/transcript")
        print_json(calls) if json else print_transcript(calls["data"])
    elif json:
        print_json(run)
    elif diff and sys.stdout.isatty():
        print(printable(whole_diff(run)), end="")
    elif diff:
        sys.stdout.buffer.write(whole_diff(run).encode())
    else:
        from darner.cli.printing.run_page import print_run_page

        print_run_page(run)


def followed(
    run: Json,
    read: Callable[[], Json],
    tell: Callable[[str], None],
    sleep: Callable[[float], None] = time.sleep,
) -> Json:
    """The run once darner has nothing left to do on it. A server that is away is waited for."""

    told: list[str | None] = []
    deadline = None
    while run["progress"]:
        waiting = run["failure"] and f"{run['failure']['message']} {run['failure']['remedy']}"
        lines = [status_words(run), waiting or run["activity"]]
        for line in lines:
            if line and line not in told:
                tell(line)
        told = lines
        sleep(_POLL_SECONDS)
        try:
            run, deadline = read(), None
        except Refused as refused:
            # 0 is no answer at all, or a proxy's own page.
            if refused.status not in (0, 503) or (deadline and time.monotonic() > deadline):
                raise
            if deadline is None:
                tell("Waiting for the server to come back")
                deadline = time.monotonic() + _PATIENCE_SECONDS
    return run


def whole_diff(run: Json) -> str:
    """Refuses one that would not give the fix that was proved."""
    if run["diff_applies"]:
        return str(run["diff"])
    look = f"Read it with `darner show {run['id']}`."
    if run["diff"] is None:
        raise NoDiff(f"The run has no fix{' yet' if run['progress'] else ''}.", look)
    if run["diff_withheld"]:
        cause = "Part of the diff is withheld, since it may hold a secret."
    elif run["diff_truncated"]:
        cause = "The diff is cut short."
    else:
        cause = "The diff masks a credential, or shows a file that is not UTF-8."
    pull = run["pull_request"]
    raise NoDiff(cause, f"The whole fix is at {pull['url']}." if pull else look)
