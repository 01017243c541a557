"""Proves the fix of a build: the same error before, none after, and nothing else broken."""

from collections.abc import Sequence
from dataclasses import replace

from darner.policy.files.kinds import changes_dependencies, is_configuration, is_dependency_file
from darner.policy.patches.renames import beyond_renames
from darner.policy.patches.suppressions import Suppression, suppressions
from darner.policy.patches.weakening import SignKind, weakening_signs
from darner.proof.build_failures import Failing, Hide, Standing, run_again, standing_of
from darner.proof.check import Check
from darner.proof.commands.folder import Folder
from darner.proof.commands.node_project import NodeProject
from darner.proof.comparison import breakages
from darner.proof.free_riders import MAX_REVERSALS, reversals
from darner.proof.parts import split
from darner.proof.regression import Objection
from darner.proof.reporting import Reporter
from darner.proof.suite import baselines_of, run_suite
from darner.proof.suspicions.finding import find_suspicions
from darner.proof.suspicions.harness import changes_commands
from darner.proof.workbench import Workbench
from darner.proof.workshop import Baseline, CannotRun, Workshop, as_cannot_run
from darner.records.build import BuildGoal
from darner.records.concurrency import together
from darner.records.excerpts import some_of
from darner.records.patch import Patch
from darner.records.proof import ProofReason, Suspicion, SuspicionCode, Verdict


async def prove_build(workshop: Workshop, patch: Patch, hide: Hide, goal: BuildGoal) -> Verdict:
    """`hide` takes secrets out of whatever the commands printed."""
    reporter = Reporter(workshop.tree.id, _suspicions(workshop, patch, goal), hide, build=goal)
    try:
        with as_cannot_run():
            if hidden := _hidden(workshop, patch, goal, await _can_set_up(workshop, goal)):
                detail = f"{some_of([str(each) for each in hidden])}."
                return reporter.not_run(Objection(ProofReason.SUPPRESSES_ERROR, detail))
            if changed := [change.path for change in patch if changes_dependencies(change)]:
                raise CannotRun(ProofReason.DEPENDENCIES_CHANGED, f"It changes {some_of(changed)}.")
            return await _judge(workshop, patch, goal, reporter)
    except CannotRun as stop:
        return reporter.not_run(Objection(stop.reason, stop.detail, stop.output))


async def _judge(workshop: Workshop, patch: Patch, goal: BuildGoal, reporter: Reporter) -> Verdict:
    workshop.tell("Running the build without the fix, and with it")
    baselines = await baselines_of(workshop, [goal.home, *patch.paths])
    before = await standing_of(workshop, goal.home, reporter.hide)
    bench, target = before.baseline.bench, before.find(goal)
    built = await bench.build(patch)
    if target:
        after = built if target.is_build else await run_again(bench, patch, target)
        reporter = reporter.of_build(target.check.command, target.log, after)
        if red := next((check for check in after if not check.passed), None):
            detail = f"{red.name} fails with the fix."
            return reporter.not_run(
                Objection(ProofReason.BUILD_STILL_FAILS, detail, red.seen.output)
            )
    suite = await run_suite(workshop, baselines, patch, split(patch, workshop.tree).deleted_tests)
    old, new = await _other_builds(baselines, before, patch)
    broken = [*suite.broken, *breakages([*before.builds, *old], [*built, *new])]
    suite = replace(suite, patched=[*built, *new, *suite.patched], broken=broken)
    if target is None:
        return reporter.without_proof(suite, before.why_not_found)
    unneeded = [] if suite.objection else await _unneeded(bench, patch, target)
    signs = weakening_signs(patch, workshop.tree)
    return reporter.concluded(suite, unneeded, f"The command is {target.check.name}.", signs)


async def _other_builds(
    baselines: Sequence[Baseline], home: Standing, patch: Patch
) -> tuple[list[Check], list[Check]]:
    """Without the patch and with it, of the other resources that it touches."""
    old, new = [], []
    for bench in (each.bench for each in baselines if each.key != home.baseline.key):
        old += await bench.build(Patch())
        new += await bench.build(patch)
    return old, new


async def _unneeded(bench: Workbench, patch: Patch, target: Failing) -> list[Suspicion]:
    trials = reversals(patch, split(patch, bench.tree).source)
    results = await together(*(run_again(bench, trial.patch, target) for trial in trials))
    return [
        Suspicion(SuspicionCode.UNNEEDED_HUNK, trial.path, trial.line)
        for trial, checks in zip(trials, results, strict=True)
        if all(check.passed for check in checks)
    ]


async def _can_set_up(workshop: Workshop, goal: BuildGoal) -> bool:
    try:
        with as_cannot_run():
            await workshop.baseline(goal.home)
    except CannotRun as stop:
        return stop.reason is not ProofReason.DEPENDENCIES_NOT_INSTALLED
    return True


def _hidden(
    workshop: Workshop, patch: Patch, goal: BuildGoal, can_set_up: bool
) -> list[Suppression]:
    resource, culprit = workshop.resource_of(goal.home), goal.error and goal.error.path
    is_install = not can_set_up and (not culprit or is_dependency_file(culprit))
    commands = _commands(workshop, patch, goal.home)
    scripts = [
        Suppression(change.path, None, "changes how the build runs")
        for change in patch
        if change.path != culprit and changes_commands(change, commands)
    ]
    # An expectation may have to follow a type. Where the test is what fails, that hides it.
    signs = [
        Suppression(sign.path, sign.line, "weakens a test")
        for sign in weakening_signs(patch, workshop.tree)
        if sign.kind is not SignKind.ASSERTION_CHANGED or goal.command in resource.test
    ]
    return [*suppressions(patch, may_pin=is_install), *scripts, *signs]


def _commands(workshop: Workshop, patch: Patch, home: str) -> list[str]:
    """With the package scripts that they may call."""
    found = []
    for resource in map(workshop.resource_of, [home, *patch.paths]):
        scripts = NodeProject(Folder(workshop.tree, resource.root)).scripts
        building = [line for name, line in scripts.items() if "build" in name or "lint" in name]
        found += [*resource.build, *resource.lint, *resource.test, *building]
    return found


def _suspicions(workshop: Workshop, patch: Patch, goal: BuildGoal) -> tuple[Suspicion, ...]:
    """Any other change of settings may be right, and the build cannot vouch for it."""
    resources = [workshop.resource_of(path) for path in patch.paths]
    found = find_suspicions(patch, split(patch, workshop.tree), None, resources)
    is_each_tried = sum(len(change.hunks) for change in patch) <= MAX_REVERSALS
    places = beyond_renames(patch, goal.renames if is_each_tried else ())
    found += [Suspicion(SuspicionCode.BEYOND_THE_BUILD, *place) for place in places]
    commands = [line for path in patch.paths for line in _commands(workshop, Patch(), path)]
    settings = [
        change.path
        for change in patch
        if is_configuration(change.path)
        or is_dependency_file(change.path)
        or changes_commands(change, commands)
    ]
    return (
        *(Suspicion(SuspicionCode.CHANGES_BUILD_SETUP, path, None) for path in settings),
        *(each for each in found if each.path not in settings),
    )
