"""Runs the repository's checks with a patch, and tells a break from a flaky test."""

from collections.abc import Iterable, Sequence

from darner.proof.check import Check
from darner.proof.comparison import breakages, repeated, unseen_deletions
from darner.proof.reporting import SuiteRun
from darner.proof.workshop import Baseline, Workshop
from darner.records.concurrency import both, together
from darner.records.patch import Patch


async def baselines_of(workshop: Workshop, paths: Iterable[str]) -> list[Baseline]:
    """Of the resources that hold these paths, each once."""
    found = await together(*map(workshop.baseline, paths))
    return list({baseline.key: baseline for baseline in found}.values())


async def run_suite(
    workshop: Workshop, baselines: Sequence[Baseline], patch: Patch, deleted_tests: Sequence[str]
) -> SuiteRun:
    workshop.tell("Running the repository's checks with the fix")

    async def everything() -> list[Check]:
        lists = await together(*(each.bench.everything(patch) for each in baselines))
        return [check for checks in lists for check in checks]

    base = [check for baseline in baselines for check in baseline.checks]
    first = await everything()
    if gone := unseen_deletions(first, deleted_tests):
        return SuiteRun(base, first, gone)
    if not (suspects := breakages(base, first)):
        return SuiteRun(base, first)
    workshop.tell("Running the checks again, to tell a break from a flaky test")
    fresh, second = await both(together(*map(workshop.refresh, baselines)), everything())
    base = [check for baseline in fresh for check in baseline.checks]
    broken = repeated(breakages(base, first), breakages(base, second))
    flaky = [suspect for suspect in suspects if not repeated([suspect], broken)]
    return SuiteRun(base, second, broken, flaky)
