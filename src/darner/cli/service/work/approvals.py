"""`darner approvals`, `approve`, `reject`, `open` and `ci`"""

import sys
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.service import lists
from darner.cli.service.client import Client, Refused
from darner.cli.terminal.asking import confirm
from darner.cli.terminal.output import Json, print_json
from darner.records.problem import Problem
from darner.records.refusals import RefusalCode

DiffHash = Annotated[
    str | None,
    typer.Option(metavar="HASH", help="Of the diff that you read; then nothing is asked."),
]


def approvals(
    context: typer.Context,
    limit: lists.Limit = 25,
    cursor: lists.Cursor = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """List the fixes that wait for a person."""
    from darner.cli.printing.delivery import print_waiting

    client = Client(project)
    page = client.read("/approvals", limit=limit, cursor=cursor)
    lists.print_page(context, page, print_waiting, "No fix is waiting.", json=json)


def approve(
    run_id: lists.RunId,
    diff_sha256: DiffHash = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Read a waiting fix, and let it go to the forge."""

    client = Client(project)
    path = f"/runs/{lists.full_id(client, 'run', run_id)}"
    if diff_sha256 is None:
        run = client.get(path)
        if run["status"] != "awaiting_approval":
            raise _refused(RefusalCode.RUN_NOT_AWAITING_APPROVAL)
        question = "Push this revision?" if run["revises"] else "Open a pull request with this fix?"
        _show_and_ask(run, question, "--diff-sha256", json=json)
        diff_sha256 = run["diff_sha256"]
    print_queued(client.post(f"{path}/approve", diff_sha256=diff_sha256), "Approved", json=json)


def reject(
    run_id: lists.RunId, project: options.Project = None, json: options.Json = False
) -> None:
    """Turn a waiting fix down. It stays on its run."""

    client = Client(project)
    run = client.post(f"/runs/{lists.full_id(client, 'run', run_id)}/reject")
    print_json(run) if json else print(f"Rejected the fix of run {run['id']}.")


def open_fix(
    run_id: lists.RunId,
    diff_sha256: DiffHash = None,
    jobs_sha256: Annotated[
        str | None, typer.Option(metavar="HASH", help="Of the jobs that you read.")
    ] = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Read a fix that workflows hold, and open it past them."""

    if (diff_sha256 is None) != (jobs_sha256 is None):
        raise Problem("--diff-sha256 and --jobs-sha256 go together.", "Give both, or neither.")
    client = Client(project)
    run = client.get(f"/runs/{lists.full_id(client, 'run', run_id)}")
    if diff_sha256 is None:
        if not run["held_workflows"] or run["revises"]:
            raise _refused(RefusalCode.RUN_NOT_HELD)
        question = "Open it, though those jobs may run it with the repository's secrets?"
        _show_and_ask(run, question, "--diff-sha256 and --jobs-sha256", json=json)
        diff_sha256, jobs_sha256 = run["diff_sha256"], run["held_workflows"]["jobs_sha256"]
    named = {"project_id": run["project_id"], "run_id": run["id"]}
    queued = client.post(
        "/held-fix-opens", **named, diff_sha256=diff_sha256, jobs_sha256=jobs_sha256
    )
    print_queued(queued, "Released", json=json)


def ci(
    run_id: lists.RunId,
    commit: Annotated[
        str | None, typer.Option(metavar="SHA", help="Only if the fix is still at this commit.")
    ] = None,
    project: options.Project = None,
    json: options.Json = False,
) -> None:
    """Start CI on a run's pull request, as `@darner ci` does."""

    client = Client(project)
    run = client.post(f"/runs/{lists.full_id(client, 'run', run_id)}/ci", commit=commit)
    if json:
        print_json(run)
    else:
        print(f"Asked for CI on #{run['pull_request']['number']}. darner answers there.")


def _show_and_ask(run: Json, question: str, flags: str, *, json: bool) -> None:
    from darner.cli.printing.delivery import print_to_decide

    if run["diff_truncated"] or run["diff_withheld"]:
        raise _refused(RefusalCode.DIFF_INCOMPLETE)
    if json or not sys.stdin.isatty():
        remedy = f"Read it with `darner show {run['id']}`, then give {flags}."
        raise Problem("The fix can't be shown and asked about here.", remedy)
    print_to_decide(run)
    confirm(question, yes=False)


def _refused(code: RefusalCode) -> Problem:

    return Refused(code.message, code.remedy, 409, code)


def print_queued(run: Json, done: str, *, json: bool) -> None:
    if json:
        print_json(run)
    else:
        print(f"{done} the fix of run {run['id']}.")
        print(f"Follow it with `darner show --follow {run['id'][: lists.SHORT_ID]}`.")
