"""`darner prove`"""

from pathlib import Path
from typing import Annotated

import typer

from darner.cli import options
from darner.cli.inputs import read_input
from darner.cli.option_groups import Commands, Isolation, with_groups
from darner.cli.terminal.output import print_json
from darner.cli.terminal.progress import progress
from darner.records.problem import Problem

MAX_PATCH_MB = 16


@with_groups
def prove(
    *,
    patch: Annotated[
        str, typer.Argument(metavar="PATCH", help="A unified diff against HEAD; - for stdin.")
    ],
    error: Annotated[
        str | None,
        typer.Option("--error", metavar="ERROR", help="The error to reproduce, or a build's log."),
    ] = None,
    script: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Prove with this program, where there are no tests."),
    ] = None,
    repo: options.Repo = Path(),
    issue: options.IssueNumber = None,
    source_maps: options.SourceMaps = None,
    commands: Commands,
    isolation: Isolation,
    json: options.Json = False,
) -> None:
    """Prove anyone's patch by running it. No model is used.

    Its test must fail without the fix and pass with it, and nothing else may break. Exits 0 when
    the patch is proven.
    """
    from darner.cli.interrupts import run_interruptibly
    from darner.cli.local.checkout import Checkout
    from darner.cli.local.error_input import load_error
    from darner.errors.build_logs import build_error, placed
    from darner.git.diffs import read_diff
    from darner.proof import prover
    from darner.proof.build_prover import prove_build
    from darner.proof.views import verdict_view
    from darner.proof.workbench import script_file
    from darner.records.build import BuildGoal
    from darner.records.proof import Script, Verdict
    from darner.records.tree import decode

    if [patch, error, script].count("-") > 1:
        raise Problem("Only one input can come from stdin.", "Give the others as files.")
    checkout = Checkout(repo, commands)
    changes = read_diff(checkout.repository, checkout.head, read_input(patch, MAX_PATCH_MB))
    if not changes:
        raise Problem("The patch changes no file.", "Make it with `git diff HEAD`.")
    event = None if error is None else load_error(error, pick=issue, source_maps=source_maps or ())
    is_build = event is not None and event.source == "build"
    located = checkout.locate(event) if event and not is_build else None
    if is_build and script:
        raise Problem("A failed build is its own test.", "Leave out --script.")
    program = (
        Script(Path(script).name, decode(read_input(script, 1)).replace("\r\n", "\n"))
        if script
        else None
    )
    if program:
        script_file(program)
    hide = checkout.output_hider()
    resources = [checkout.resource_of(path) for path in changes.paths]
    workshop = checkout.workshop(isolation, resources)

    async def judge() -> Verdict:
        try:
            if event and is_build:
                failure = placed(build_error(event, hide), checkout.tree, resources[0].root)
                goal = BuildGoal(failure.path or changes.paths[0], failure)
                return await prove_build(workshop, changes, hide, goal)
            return await prover.prove(workshop, changes, hide, located, program)
        finally:
            await workshop.close()

    with progress() as workshop.tell:
        verdict = run_interruptibly(judge())
    view = verdict_view(verdict)
    if json:
        print_json(view)
    else:
        from darner.cli.printing.proofs import print_proof
        from darner.cli.terminal.page import Page

        print_proof(Page(), view)
    if not verdict.proof.proven:
        raise typer.Exit(1)
