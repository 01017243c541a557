"""`darner check workflows`: which CI jobs would hold a fix, and the edits that clear them."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from darner.cli.options import Json, Repo
from darner.cli.terminal.output import print_json, printable, warn
from darner.policy.workflows.facts import Facts, ForgeKind, Stage
from darner.records.problem import Problem

HELD = 1


def check_workflows(
    repo: Repo = Path(),
    stage: Annotated[
        Stage, typer.Option(help="Before the pull request opens, CI starts, or it is queued.")
    ] = Stage.OPEN,
    forge: Annotated[
        ForgeKind | None,
        typer.Option(help="Who runs the workflows. Without it, all folders are read."),
    ] = None,
    branch: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="The base branch; main by default. Repeat for the production or default branch.",
        ),
    ] = None,
    diff: Annotated[
        bool, typer.Option("--diff", help="Print the suggested edits as a patch for git apply.")
    ] = False,
    json: Json = False,
) -> None:
    """List the CI jobs that could run a fix with privileges before a person approves it.

    Reads HEAD. Exits 1 when a workflow holds fixes.
    """
    from darner.cli.printing.workflows import as_json, as_text, left_by_diff
    from darner.git.repository import Repository
    from darner.policy.workflows.edits import apply_edits
    from darner.policy.workflows.verdict import check_workflows as judge

    if diff and json:
        raise Problem("--diff and --json don't go together.", "The JSON holds every edit.")
    base, *others = branch or ["main"]
    repository = Repository.containing(repo)
    tree = repository.tree(repository.head())
    verdict = judge(tree, stage, Facts(base, tuple(others), forge=forge))
    if diff:
        from darner.git.diffs import write_diff

        patch = write_diff(apply_edits(tree, verdict.mildest_edits))
        print(printable(patch) if sys.stdout.isatty() else patch, end="")
        if left := left_by_diff(verdict):
            warn(f"No mild edit clears {left}. Run without --diff to see the other ways.")
    elif json:
        print_json(as_json(verdict, stage))
    else:
        print(printable("\n".join(as_text(verdict, stage, tree))))
    raise typer.Exit(HELD if verdict.held else 0)
