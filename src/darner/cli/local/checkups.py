"""What `darner doctor` tries, each with a remedy for when it fails."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from darner.cli.local.checkout import Checkout
from darner.cli.option_groups import Commands, Isolation
from darner.cli.terminal.progress import Tell
from darner.models.choice import choose_model
from darner.models.trial import try_model
from darner.proof.check import Check, is_red
from darner.proof.workshop import CannotRun, Workshop, as_cannot_run
from darner.records.excerpts import hidden_excerpt, some_of
from darner.records.patch import Patch
from darner.records.problem import Problem
from darner.records.proof import ProofReason
from darner.records.resource import Resource

_EDIT = "Correct it in darner.toml, which `darner init` writes, or give it as a flag."
_REMEDIES = {
    ProofReason.DEPENDENCIES_NOT_INSTALLED: f"Read the output. If the command is wrong: {_EDIT}",
    ProofReason.TOOL_UNAVAILABLE: "Install it, here or with a `setup` command in darner.toml.",
    ProofReason.SANDBOX_UNAVAILABLE: "Free some disk space, or try another --sandbox.",
}


@dataclass(frozen=True)
class Checkup:
    name: str
    status: Literal["ok", "warning", "failed"]
    message: str
    remedy: str = ""
    output: str = ""


def refused(name: str, problem: Problem) -> Checkup:
    return Checkup(name, "failed", problem.cause, problem.remedy)


async def check_model(name: str | None, url: str | None) -> list[Checkup]:
    try:
        usage = await try_model(choice := choose_model(name, url, os.environ))
    except Problem as problem:
        return [refused("model", problem)]
    unpriced = " It has no known price, so tokens limit a run." * (usage.cost_usd is None)
    return [Checkup("model", "ok", f"{choice.name} answers and calls tools.{unpriced}")]


async def check_repository(
    folder: Path, commands: Commands, isolation: Isolation, tell: Tell
) -> list[Checkup]:
    try:
        checkout = Checkout(folder, commands)
        resources = checkout.resources()
    except Problem as problem:
        return [refused("repository", problem)]
    found = [Checkup("repository", "ok", f"{checkout.repository.folder} at {checkout.head[:10]}.")]
    try:
        workshop = checkout.workshop(isolation, resources)
    except Problem as problem:
        return [*found, refused("sandbox", problem)]
    workshop.tell = tell
    found.append(Checkup("sandbox", "ok", f"{workshop.sandbox.name} works."))
    shown = partial(hidden_excerpt, hide=checkout.output_hider(), limit=3000, head=0)
    try:
        for resource in resources:
            found += await _check_resource(workshop, resource, shown)
    finally:
        await workshop.close()
    return found


async def _check_resource(
    workshop: Workshop, resource: Resource, shown: Callable[[str], str]
) -> list[Checkup]:
    setup, baseline = f"set-up of {resource.name}", f"baseline of {resource.name}"
    installed = Checkup(setup, "ok", "; ".join(resource.setup) or "Nothing to install.")
    try:
        with as_cannot_run():
            # A person runs this after mending something, so an earlier result would mislead.
            fresh = await workshop.refresh(await workshop.baseline_of(resource))
            builds = await fresh.bench.build(Patch())
    except CannotRun as stop:
        in_setup = stop.reason is ProofReason.DEPENDENCIES_NOT_INSTALLED
        remedy = _REMEDIES.get(stop.reason, stop.reason.remedy)
        message = f"{stop.reason.message} {stop.detail}"
        return [
            Checkup(setup if in_setup else baseline, "failed", message, remedy, shown(stop.output))
        ]
    found = [
        installed,
        *(_judge_build(f"build of {resource.name}", check, shown) for check in builds),
        *(judge_baseline(baseline, check, shown) for check in fresh.checks),
    ]
    if not resource.test:
        message = "There is no test command, so fixes will be proved by a script."
        found.append(
            Checkup(
                baseline, "warning", message, f"If it has tests, the command is missing. {_EDIT}"
            )
        )
    return found


def _judge_build(name: str, check: Check, shown: Callable[[str], str]) -> Checkup:
    """Only a warning, since the fix of an error needs no build."""
    if check.passed:
        return Checkup(name, "ok", f"{check.name} passes.")
    how = f"hits its {check.limit} limit" if check.limit else "fails"
    message = f"{check.name} {how}, so it can't prove the fix of another failed build."
    mend = f"Mend the code if it is at fault. {ProofReason.OTHER_BUILD_ERROR.remedy}"
    remedy = _REMEDIES[ProofReason.TOOL_UNAVAILABLE] if check.lacks_tool else mend
    return Checkup(name, "warning", message, remedy, shown(check.seen.output))


def judge_baseline(name: str, check: Check, shown: Callable[[str], str]) -> Checkup:
    tests = check.seen.tests
    if check.passed:
        counted = "by exit status alone" if check.by_exit_status else f"{len(tests)} in all"
        return Checkup(name, "ok", f"{check.name} passes, {counted}.")
    output = shown(check.seen.output)
    if check.is_lint:
        return Checkup(
            name, "warning", f"{check.name} fails already, so it judges no fix.", _EDIT, output
        )
    if check.by_exit_status:
        code = ProofReason.BASELINE_FAILED
        return Checkup(name, "failed", f"{check.name}: {code.message}", code.remedy, output)
    if check.ran_nothing:
        return Checkup(name, "failed", f"{check.name} ran no test.", _EDIT, output)
    red = [test.id for test in tests if is_red(test)]
    if len(red) == len(tests):
        remedy = "The tests may need a package in `setup`, a database in `services`, or `env`."
        return Checkup(name, "failed", f"{check.name}: every test fails.", remedy, output)
    if not red:
        return Checkup(
            name,
            "warning",
            f"{check.name} exits {check.exit_code}, though no test fails.",
            "",
            output,
        )
    message = f"{check.name}: {len(red)} of {len(tests)} tests fail already: {some_of(red, 3)}."
    return Checkup(
        name, "warning", message, "They block no fix, and guard nothing. Mend them when you can."
    )
