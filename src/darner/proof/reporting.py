"""Turns what the runs showed into the verdict that people read, with secrets hidden."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from darner.policy.patches.weakening import Sign
from darner.proof.check import Check, is_red
from darner.proof.comparison import Breakage, already_failing
from darner.proof.folding import fold_library_frames
from darner.proof.regression import Objection, Runs, failure_text
from darner.proof.runners.observation import TestResult
from darner.records.build import BuildGoal
from darner.records.excerpts import hidden_excerpt, some_of
from darner.records.proof import (
    ChecksStatus,
    CommandCheck,
    Proof,
    ProofReason,
    ProofStatus,
    RepositoryChecks,
    Suspicion,
    Trial,
    Verdict,
)

_OUTPUT_CHARACTERS = 6000
_MAX_NAMES = 50
_REFUTING = (
    ProofReason.PASSES_BEFORE,
    ProofReason.BROKEN_TEST,
    ProofReason.FAILS_AFTER,
    ProofReason.BREAKS_CHECKS,
    ProofReason.SUPPRESSES_ERROR,
    ProofReason.BUILD_STILL_FAILS,
)


@dataclass(frozen=True)
class SuiteRun:
    baseline: Sequence[Check]
    patched: Sequence[Check]
    broken: Sequence[Breakage] = ()
    flaky: Sequence[Breakage] = ()

    @property
    def objection(self) -> Objection | None:
        if self.broken:
            detail = f"{some_of([str(breakage) for breakage in self.broken])}."
            output = failure_text([breakage.test for breakage in self.broken])
            return Objection(ProofReason.BREAKS_CHECKS, detail, output)
        for check in self.patched:
            if not check.is_lint and is_red(check.results[check.name]):
                detail = (
                    f"{check.name} fails with and without the patch, so a break would not show."
                )
                return Objection(ProofReason.BASELINE_FAILED, detail, check.seen.output)
        return None


@dataclass(frozen=True)
class Reporter:
    tree: str
    suspicions: tuple[Suspicion, ...]
    hide: Callable[[str], str]
    tests: tuple[str, ...] = ()
    before: Trial | None = None
    after: Trial | None = None
    build: BuildGoal | None = None
    adds_feature: bool = False

    def knowing(self, every: Sequence[Runs], failing: Sequence[list[TestResult]]) -> "Reporter":
        """This reporter, with the regression tests and their output."""
        runs, tests = next(found for found in zip(every, failing, strict=True) if found[1])
        command = self.hide(runs.before.command)
        return replace(
            self,
            tests=self._names([test.id for found in failing for test in found]),
            before=Trial(command, self._shown(failure_text(tests) or runs.before.seen.output)),
            after=Trial(command, self._shown(runs.after.seen.output, 1500)),
        )

    def of_build(self, command: str, log: str, after: Sequence[Check]) -> "Reporter":
        """This reporter, with the build's output."""
        command, output = self.hide(command), "\n".join(check.seen.output for check in after)
        return replace(
            self, before=Trial(command, log), after=Trial(command, self._shown(output, 1500))
        )

    def not_run(self, objection: Objection) -> Verdict:
        """The proof ended before the repository's checks ran."""
        reason = None if objection.reason in _REFUTING else objection.reason
        return Verdict(self._stopped(objection), RepositoryChecks(ChecksStatus.NOT_RUN, reason))

    def without_proof(self, suite: SuiteRun, why: Objection) -> Verdict:
        """Nothing fails without the patch, and the checks can still refute it."""
        objection = suite.objection if suite.broken else None
        return Verdict(self._stopped(objection or why), self._checks(suite))

    def concluded(
        self,
        suite: SuiteRun,
        unneeded: Sequence[Suspicion],
        difference: str | None,
        weakened: Sequence[Sign],
    ) -> Verdict:
        if objection := suite.objection:
            return Verdict(self._stopped(objection), self._checks(suite))
        status = ProofStatus.REPRODUCED if difference is None else ProofStatus.FAILS_BEFORE
        places = [f"{sign.path}:{sign.line}" for sign in weakened]
        caution = f"It changes what existing tests check, at {some_of(places)}." if places else ""
        proof = self._proof(status, f"{difference or ''} {caution}".strip())
        found = sorted([*self.suspicions, *unneeded], key=lambda s: (s.path, s.line or 0))
        return Verdict(replace(proof, suspicions=tuple(found)), self._checks(suite))

    def _proof(self, status: ProofStatus, detail: str) -> Proof:
        return Proof(
            status,
            detail=self.hide(detail),
            suspicions=self.suspicions,
            tests=self.tests,
            before=self.before,
            after=self.after,
            tree=self.tree,
            build=self.build,
            adds_feature=self.adds_feature,
        )

    def _stopped(self, objection: Objection) -> Proof:
        status = ProofStatus.REFUTED if objection.reason in _REFUTING else ProofStatus.UNPROVEN
        proof = self._proof(status, objection.detail)
        return replace(proof, reason=objection.reason, output=self._shown(objection.output))

    def _checks(self, suite: SuiteRun) -> RepositoryChecks:
        if not suite.patched:
            return RepositoryChecks(ChecksStatus.NO_CHECKS_FOUND)
        passed = all(check.passed for check in suite.patched)
        return RepositoryChecks(
            ChecksStatus.PASSED if passed and not suite.broken else ChecksStatus.FAILED,
            commands=tuple(self.command(check) for check in suite.patched),
            broken=self._names([str(breakage) for breakage in suite.broken]),
            flaky=self._names([breakage.test.id for breakage in suite.flaky]),
            already_failing=already_failing(suite.baseline),
        )

    def command(self, check: Check) -> CommandCheck:
        return CommandCheck(
            self.hide(check.command),
            "timed_out" if check.limit == "time" else "passed" if check.passed else "failed",
            check.exit_code,
            round(check.seconds, 2),
            check.root,
            tests=None if check.seen.runner is None else len(check.seen.tests),
            output=None if check.passed else self._shown(check.seen.output, 3000, head=0),
        )

    def _names(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(self.hide(name) for name in names[:_MAX_NAMES])

    def _shown(self, output: str, limit: int = _OUTPUT_CHARACTERS, head: float = 0.3) -> str:
        return hidden_excerpt(
            output, lambda text: fold_library_frames(self.hide(text)), limit, head
        )
