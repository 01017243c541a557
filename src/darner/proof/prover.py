"""Proves a patch: its tests fail before and pass after, and nothing else breaks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf

from darner.policy.files.kinds import changes_dependencies
from darner.policy.patches.weakening import weakening_signs
from darner.proof.check import Check
from darner.proof.free_riders import reversals
from darner.proof.new_names import new_names
from darner.proof.parts import Parts, split
from darner.proof.quarry import Quarry
from darner.proof.regression import (
    Objection,
    Runs,
    failing_before,
    objection_after,
    why_none_fails,
)
from darner.proof.reporting import Reporter, SuiteRun
from darner.proof.reproduction import why_not_reproduced
from darner.proof.runners.instruments import Watch
from darner.proof.runners.observation import TestResult
from darner.proof.suite import baselines_of, run_suite
from darner.proof.suspicions.finding import find_suspicions
from darner.proof.workshop import Baseline, CannotRun, Workshop, as_cannot_run
from darner.records.concurrency import both, together
from darner.records.event import MappedError
from darner.records.excerpts import some_of
from darner.records.patch import Patch
from darner.records.proof import ProofReason, Script, Suspicion, SuspicionCode, Verdict


async def prove(
    workshop: Workshop,
    patch: Patch,
    hide: Callable[[str], str],
    error: MappedError | None = None,
    script: Script | None = None,
    unneeded: Sequence[Suspicion] | None = None,
    *,
    adds_feature: bool = False,
) -> Verdict:
    """`hide` takes secrets out of whatever the commands printed.

    `unneeded` are the hunks that an earlier proof found so, which spares the search for them.
    """
    parts = split(patch, workshop.tree)
    resources = [workshop.resource_of(path) for path in _touched(parts, error)]
    suspicions = find_suspicions(patch, parts, script, resources)
    reporter = Reporter(workshop.tree.id, tuple(suspicions), hide, adds_feature=adds_feature)
    try:
        with as_cannot_run():
            return await _Attempt(workshop, patch, parts, error, script, reporter, unneeded).judge()
    except CannotRun as stop:
        return reporter.not_run(Objection(stop.reason, stop.detail, stop.output))


async def reproduces(
    workshop: Workshop, patch: Patch, error: MappedError, script: Script | None = None
) -> bool:
    """Whether the patch's tests fail with the production error on this workshop's tree."""
    parts = split(patch, workshop.tree)
    attempt = _Attempt(workshop, patch, parts, error, script, Reporter("", (), str))
    try:
        with as_cannot_run():
            homes = await baselines_of(workshop, attempt.test_homes)
            every = await attempt.focused_runs(homes)
    except CannotRun:
        return False
    return any(runs.was_hit(t) for runs in every for t in failing_before(runs, parts.test_files))


def _touched(parts: Parts, error: MappedError | None) -> list[str]:
    """Paths whose resources have a say, the culprit's first."""
    return [*([error.culprit.path] if error else []), *parts.source.paths, *parts.tests.paths]


@dataclass(frozen=True)
class _Attempt:
    workshop: Workshop
    patch: Patch
    parts: Parts
    error: MappedError | None
    script: Script | None
    reporter: Reporter
    unneeded: Sequence[Suspicion] | None = None

    @property
    def test_homes(self) -> Sequence[str]:
        """Paths in the resources where the regression tests run."""
        if self.script:
            return _touched(self.parts, self.error)[:1] or [""]
        return self.parts.test_files or self.parts.support.paths

    async def judge(self) -> Verdict:
        if changed := [change.path for change in self.patch if changes_dependencies(change)]:
            raise CannotRun(ProofReason.DEPENDENCIES_CHANGED, f"It changes {some_of(changed)}.")
        checked = await baselines_of(self.workshop, _touched(self.parts, self.error))
        homes = await baselines_of(self.workshop, self.test_homes)
        every = await self.focused_runs(homes)
        files = self.parts.test_files
        failing = [failing_before(runs, files) for runs in every]
        if not any(failing):
            if every and (files or self.script):
                return self.reporter.not_run(why_none_fails(every, files))
            no_test = Objection(ProofReason.NO_TEST, "")
            return self.reporter.without_proof(await self._suite(checked), no_test)
        reporter = self.reporter.knowing(every, failing)
        if objection := self._objection(every, failing, [runs.after for runs in every]):
            return reporter.not_run(objection)
        suite, unneeded = await both(self._suite(checked), self._unneeded(homes, every, failing))
        difference = self._difference(homes, every, failing)
        signs = weakening_signs(self.patch, self.workshop.tree)
        return reporter.concluded(suite, unneeded, difference, signs)

    async def focused_runs(self, homes: Sequence[Baseline]) -> list[Runs]:
        self.workshop.tell("Running the regression test without the fix, and with it")
        quarry, tests = self._quarry(homes), self.parts.tests
        watch = quarry.watch if quarry else None
        trials = await together(*(self._focus(homes, p, watch) for p in (tests, tests, self.patch)))
        on_base = {check.name: check for home in homes for check in home.checks}
        return [
            Runs(
                on_base.get(before.name),
                before,
                again,
                after,
                hits=quarry.genuine(before) if quarry and quarry.genuine(again) else (),
                staged=quarry.staged(before) if quarry else (),
                new_names=new_names(self.parts.source),
                adds_feature=self.reporter.adds_feature,
            )
            for before, again, after in zip(*trials, strict=True)
        ]

    async def _focus(
        self, homes: Sequence[Baseline], patch: Patch, watch: Watch | None, seconds: float = inf
    ) -> list[Check]:
        """Run the regression tests alone."""
        checks = []
        for home in homes:
            bench = home.bench.within(seconds)
            if self.script:
                checks += await bench.script(patch, self.script, watch)
            else:
                checks += await bench.tests(patch, self.parts.test_files, watch)
        return checks

    def _objection(
        self, every: Sequence[Runs], failing: Sequence[list[TestResult]], after: Sequence[Check]
    ) -> Objection | None:
        found = (
            objection_after(runs, check, tests, self.parts.test_files)
            for runs, tests, check in zip(every, failing, after, strict=True)
        )
        return next(filter(None, found), None)

    async def _suite(self, baselines: Sequence[Baseline]) -> SuiteRun:
        return await run_suite(self.workshop, baselines, self.patch, self.parts.deleted_tests)

    async def _unneeded(
        self, homes: Sequence[Baseline], every: Sequence[Runs], failing: Sequence[list[TestResult]]
    ) -> list[Suspicion]:
        if self.unneeded is not None:
            return list(self.unneeded)
        # Half a fix can loop for ever.
        seconds = 30 + 5 * max(runs.after.seconds for runs in every)
        trials = reversals(self.patch, self.parts.source)
        results = await together(*(self._focus(homes, t.patch, None, seconds) for t in trials))
        return [
            Suspicion(SuspicionCode.UNNEEDED_HUNK, trial.path, trial.line)
            for trial, checks in zip(trials, results, strict=True)
            if self._objection(every, failing, checks) is None
        ]

    def _difference(
        self, homes: Sequence[Baseline], every: Sequence[Runs], failing: Sequence[list[TestResult]]
    ) -> str | None:
        """How the failure differs from the production error; None when it does not."""
        if (quarry := self._quarry(homes)) is None:
            return "There was no production error to match."
        found = [
            why_not_reproduced(quarry, runs, tests, self.parts.source)
            for runs, tests in zip(every, failing, strict=True)
            if tests
        ]
        return None if None in found else found[0]

    def _quarry(self, homes: Sequence[Baseline]) -> Quarry | None:
        if self.error is None or self.error.raised.type is None:
            return None
        tests = homes[0].bench.with_script(self.parts.tests, self.script) if self.script else None
        return Quarry(self.error, self.workshop.tree, tests or self.parts.tests)
