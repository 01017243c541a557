"""Finds a failed build's failure in the sandbox, by the resource's own commands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from darner.errors.build_logs import is_same_error, placed, read_build_log
from darner.proof.check import Check
from darner.proof.regression import Objection
from darner.proof.workbench import Workbench
from darner.proof.workshop import Baseline, CannotRun, Workshop, as_cannot_run
from darner.records.build import BuildError, BuildGoal
from darner.records.excerpts import some_of
from darner.records.patch import Patch
from darner.records.proof import ProofReason

Hide = Callable[[str], str]


@dataclass(frozen=True)
class Failing:
    """A command that fails. Its `error` and `log` have their secrets hidden."""

    check: Check
    error: BuildError | None
    log: str
    is_build: bool

    def is_goal(self, goal: BuildGoal) -> bool:
        if goal.command not in (None, self.check.command):
            return False
        if goal.error and self.error:
            return is_same_error(goal.error, self.error)
        return goal.command is not None and goal.error is None and self.error is None


@dataclass(frozen=True)
class Standing:
    """How one resource's build, tests and linters do with no patch."""

    baseline: Baseline
    builds: Sequence[Check]
    failing: Sequence[Failing]

    def find(self, goal: BuildGoal) -> Failing | None:
        return next((each for each in self.failing if each.is_goal(goal)), None)

    def passes(self, command: str) -> bool:
        return any(c.command == command and c.passed for c in (*self.builds, *self.baseline.checks))

    @property
    def why_not_found(self) -> Objection:
        """For a goal that is not among the failures."""
        if not self.builds:
            return Objection(ProofReason.NO_BUILD, "")
        if other := next((each for each in self.failing if each.is_build), None):
            how = f"with {other.error}" if other.error else "in a way that darner cannot read"
            detail = f"{other.check.name} fails {how}."
            return Objection(ProofReason.OTHER_BUILD_ERROR, detail, other.log)
        detail = f"It ran {some_of([check.name for check in self.builds])}."
        return Objection(ProofReason.BUILD_PASSES, detail)


async def standing_of(workshop: Workshop, home: str, hide: Hide) -> Standing:
    """Of the resource that holds `home`. Raises CannotRun."""
    with as_cannot_run():
        baseline = await workshop.baseline(home)
        builds = await baseline.bench.build(Patch())
    for check in builds:
        if check.limit:
            detail = f"{check.name} hit its {check.limit} limit on the base commit."
            raise CannotRun(ProofReason.RUN_DEADLINE, detail, check.seen.output)
        if check.lacks_tool:
            detail = f"{check.name} could not start."
            raise CannotRun(ProofReason.TOOL_UNAVAILABLE, detail, check.seen.output)

    def failing(check: Check, is_build: bool) -> Failing:
        log = read_build_log(check.seen.output, hide)
        error = log.error and placed(log.error, workshop.tree, check.root)
        return Failing(check, error, log.excerpt, is_build)

    others = sorted(baseline.checks, key=lambda check: not check.is_lint)
    red = [check for check in (*builds, *others) if check.exit_code and not check.lacks_tool]
    return Standing(baseline, builds, [failing(check, check in builds) for check in red])


async def run_again(bench: Workbench, patch: Patch, target: Failing) -> list[Check]:
    """What must pass: the whole build, or else the one test or lint command that failed."""
    if target.is_build:
        return await bench.build(patch)
    checks = await (bench.lint(patch) if target.check.is_lint else bench.tests(patch))
    return [check for check in checks if check.command == target.check.command]


def goal_of(failing: Failing, goal: BuildGoal) -> BuildGoal:
    return replace(goal, error=failing.error, command=failing.check.command)
