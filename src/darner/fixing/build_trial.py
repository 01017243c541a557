"""Runs a failed build before a model is paid, to learn whether the code is to blame."""

from contextlib import suppress

from darner.fixing.workplace import Workplace
from darner.policy.files.kinds import is_dependency_file
from darner.proof.build_failures import Failing, Standing, goal_of, run_again, standing_of
from darner.proof.regression import Objection
from darner.proof.reporting import Reporter
from darner.proof.workshop import CannotRun
from darner.records.build import BuildGoal, FailedBuild
from darner.records.patch import Patch
from darner.records.proof import BuildTrial, ProofReason
from darner.records.skips import SkipCode
from darner.sandbox.interface import SandboxError

_MAX_RESOURCES = 5


async def try_build(build: FailedBuild, place: Workplace) -> BuildTrial:
    place.tell("Running the build as it is")
    missed: list[tuple[BuildGoal, Objection]] = []
    for home in _homes(build, place):
        goal = BuildGoal(home, build.error, renames=build.renames)
        try:
            standing = await standing_of(place.workshop, home, place.redactor.text)
        except CannotRun as stop:
            missed.append((goal, Objection(stop.reason, stop.detail, stop.output)))
            continue
        failing = standing.find(goal) or await _newly_failing(build, standing, home, place)
        if failing and await _is_steady(failing, standing):
            return BuildTrial(goal_of(failing, goal), failing.log)
        missed.append((goal, standing.why_not_found))
    goal, why = next((each for each in missed if is_worth_fixing(build, each[1].reason)), missed[0])
    verdict = Reporter(place.workshop.tree.id, (), place.redactor.text, build=goal).not_run(why)
    if not is_worth_fixing(build, why.reason):
        return BuildTrial(goal, verdict=verdict, skip=SkipCode.NOT_REPRODUCED)
    has_run = why.reason in (ProofReason.BUILD_PASSES, ProofReason.OTHER_BUILD_ERROR)
    then = await _standing_at(build.commit, goal.home, place) if has_run else None
    is_fixed = then is not None and then.find(goal) is not None
    return BuildTrial(goal, verdict=verdict, skip=SkipCode.ALREADY_FIXED if is_fixed else None)


def is_worth_fixing(build: FailedBuild, unproven: ProofReason | None) -> bool:
    """For a failure that darner has not seen itself. Set-up also fails when an index is down."""
    if build.error and build.error.is_in_code:
        return True
    cannot_install = unproven is ProofReason.DEPENDENCIES_NOT_INSTALLED
    return cannot_install and any(map(is_dependency_file, build.changed))


async def _is_steady(failing: Failing, standing: Standing) -> bool:
    """A test may be flaky, and its result a day old. The proof runs a build again anyway."""
    if failing.is_build:
        return True
    with suppress(SandboxError):
        return not all(c.passed for c in await run_again(standing.baseline.bench, Patch(), failing))
    return False


def _homes(build: FailedBuild, place: Workplace) -> list[str]:
    """A path in each resource that may be the one."""
    if build.error and build.error.path:
        return [build.error.path]
    root, homes = place.resource.root, dict[str, str]()
    for path in (root and f"{root}/", *build.changed):
        homes.setdefault(place.workshop.resource_of(path).name, path)
    return list(homes.values())[:_MAX_RESOURCES]


async def _newly_failing(
    build: FailedBuild, standing: Standing, home: str, place: Workplace
) -> Failing | None:
    """Where no log names the error. A command may always fail here, for want of a network."""
    if not standing.failing or (build.error and build.error.is_in_code):
        return None
    if build.last_good is None:
        compiled = (f for f in standing.failing if f.is_build and f.error and f.error.is_in_code)
        return next(compiled, None)
    good = await _standing_at(build.last_good, home, place)
    return next((f for f in standing.failing if good and good.passes(f.check.command)), None)


async def _standing_at(commit: str | None, home: str, place: Workplace) -> Standing | None:
    """None also for the base commit itself."""
    tree = place.tree_at(commit) if commit and place.tree_at else None
    if commit is None or tree is None or tree.id == place.workshop.tree.id:
        return None
    place.tell(f"Running the build at {commit[:10]}")
    there = place.workshop.at(tree)
    try:
        return await standing_of(there, home, place.redactor.text)
    except CannotRun:
        return None
    finally:
        await there.close()
