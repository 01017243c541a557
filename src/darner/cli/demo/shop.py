"""The demo's app: a repository of it, and a real crash of it."""

import shutil
from pathlib import Path

from darner.cli.interrupts import run_interruptibly
from darner.cli.local.checkout import Checkout
from darner.cli.option_groups import Isolation
from darner.cli.terminal.progress import progress
from darner.git.program import NO_USER_SETTINGS, git
from darner.proof.workshop import CannotRun, Workshop, as_cannot_run
from darner.records.excerpts import hidden_excerpt
from darner.records.problem import Problem
from darner.redaction.redactor import Redactor
from darner.sandbox.interface import FILES, CommandResult, Job

_SAMPLE = Path(__file__).with_name("sample")
_PRODUCTION = "production.py"
_APP = "shop/app.py"


def make_shop(parent: Path) -> Path:
    folder = parent / "shop"
    shutil.copytree(_SAMPLE, folder, ignore=shutil.ignore_patterns("__pycache__", _PRODUCTION))
    identity = ["-c", "user.name=darner", "-c", "user.email=darner@localhost"]
    git(folder, "init", "--quiet", "--initial-branch=main", env=NO_USER_SETTINGS)
    git(folder, "add", ".", env=NO_USER_SETTINGS)
    # The same commit each time, so the next demo finds its environment in the cache.
    dates = {f"GIT_{role}_DATE": "2027-01-01T00:00:00Z" for role in ("AUTHOR", "COMMITTER")}
    git(
        folder,
        *identity,
        "commit",
        "--quiet",
        "--message=Open the shop",
        env=NO_USER_SETTINGS | dates,
    )
    return folder


def crash_shop(checkout: Checkout, isolation: Isolation, redactor: Redactor) -> list[bytes]:
    """Serve the app in the sandbox, send it orders, and take the events that the SDK builds."""
    workshop = checkout.workshop(isolation, [])
    remedy = "Check that pip can reach a package index from here."
    try:
        with progress() as workshop.tell, as_cannot_run():
            result = run_interruptibly(_serve(workshop))
    except CannotRun as stop:
        said = hidden_excerpt(stop.output, redactor.text, 300, head=0)
        raise Problem(f"The demo app could not be set up: {stop.detail} {said}", remedy) from None
    if not result.reports:
        said = hidden_excerpt(result.output, redactor.text, 300, head=0)
        raise Problem(f"The demo app sent no event: {said}", "Please report this.")
    return [*result.reports.values()]


async def _serve(workshop: Workshop) -> CommandResult:
    try:
        bench = (await workshop.baseline(_APP)).bench
    finally:
        await workshop.close()
    workshop.tell("Sending the shop an order with the coupon code welcome10")
    deployed = f"cp -r . /tmp/srv && cd /tmp/srv && cp {FILES}/*.py . && python {_PRODUCTION}"
    files = {_PRODUCTION: (_SAMPLE / _PRODUCTION).read_bytes()}
    [result] = await bench.sandbox.run(Job(bench.tree, bench.environment, (deployed,), files=files))
    return result
