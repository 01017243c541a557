"""Whether a patch's tests fail without its source changes, twice, and pass with them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from darner.proof.check import Check, has_passed, is_red
from darner.proof.new_names import misses_one_of
from darner.proof.pairing import family, pair
from darner.proof.runners.observation import Outcome, Sighting, TestResult
from darner.records.excerpts import some_of
from darner.records.proof import ProofReason


@dataclass(frozen=True)
class Runs:
    """One test command on the base, twice with the tests alone, and with the whole patch.

    A script has no `baseline`. `hits` are raises of the production error before the fix, if both
    runs had one, and `staged` those that a test made itself. `new_names` are what the fix defines.
    """

    baseline: Check | None
    before: Check
    again: Check
    after: Check
    hits: Sequence[Sighting] = ()
    staged: Sequence[Sighting] = ()
    new_names: Collection[str] = ()
    adds_feature: bool = False

    def is_in(self, test: TestResult, sighting: Sighting) -> bool:
        """A raise outside any test counts for all of them, and every raise for the command."""
        if sighting.test is None or test.id == self.before.name:
            return True
        return family(sighting.test) == family(test.id)

    def was_hit(self, test: TestResult) -> bool:
        return any(self.is_in(test, sighting) for sighting in self.hits)


@dataclass(frozen=True)
class Objection:
    reason: ProofReason
    detail: str
    output: str = ""


def failing_before(runs: Runs, files: Collection[str]) -> list[TestResult]:
    """The patch's tests that fail without the fix both times: its regression tests."""
    second, base = pair(runs.before.results, runs.again.results), _on_base(runs, runs.before)
    red = [
        test
        for test in _own(runs.before, files)
        if _ran_and_failed(test, runs) and is_red(second.get(test.id))
    ]
    if new := [test for test in red if not is_red(base.get(test.id))]:
        return new
    # A test that was red already counts once the patch turns it green. A bare exit status that
    # was red already says nothing about the patch's test, unless the production error shows.
    later = pair(runs.before.results, runs.after.results)
    return [
        test
        for test in red
        if has_passed(later.get(test.id)) and (runs.hits or test.id != runs.before.name)
    ]


def _ran_and_failed(test: TestResult, runs: Runs) -> bool:
    return is_red(test) and _why_it_missed_the_code(test, runs) is None


def _why_it_missed_the_code(test: TestResult, runs: Runs) -> str | None:
    if runs.was_hit(test):  # The production error may itself be a failure to import.
        return None
    if runs.adds_feature:  # What was asked for is not there to be imported.
        return None
    never_started = runs.before.seen.runner is None and runs.after.seen.runner is not None
    if test.outcome is Outcome.BROKEN or never_started:
        return "fails only to load"
    if misses_one_of(runs.new_names, test.output):
        return "fails only for want of a name that the fix adds"
    if any(runs.is_in(test, s) and s.raised.message in test.output for s in runs.staged):
        return "raises the production error itself"
    return None


def why_none_fails(every: Sequence[Runs], files: Collection[str]) -> Objection:
    """The objection to a patch that has no regression test."""
    for runs in every:
        if runs.baseline and is_red(runs.baseline.results[runs.baseline.name]):
            detail = f"{runs.before.name} fails with no patch at all."
            return Objection(ProofReason.BASELINE_FAILED, detail, runs.baseline.seen.output)
    new_red = [(runs, test) for runs in every for test in _newly_red(runs, runs.before, files)]
    for runs, test in new_red:
        if fault := _why_it_missed_the_code(test, runs):
            detail = f"Without the fix, {test.id} {fault}."
            return Objection(ProofReason.BROKEN_TEST, detail, test.output)
    if new_red or any(_newly_red(runs, runs.again, files) for runs in every):
        return Objection(ProofReason.PASSES_BEFORE, "It failed only once in two runs.")
    output = "\n".join(runs.before.seen.output for runs in every)
    if skipped := [test for runs in every for test in _newly_skipped(runs, runs.before, files)]:
        detail = f"Skipped without the fix: {some_of([test.id for test in skipped])}."
        return Objection(ProofReason.BROKEN_TEST, detail, output)
    if not any(_ran_any(runs.before, files) for runs in every):
        detail = f"The test command ran no test in {some_of(sorted(files))}."
        return Objection(ProofReason.BROKEN_TEST, detail, output)
    return Objection(ProofReason.PASSES_BEFORE, "No new test fails on the base commit.", output)


def objection_after(
    runs: Runs, after: Check, failing: Sequence[TestResult], files: Collection[str]
) -> Objection | None:
    """What is wrong with a run that has the fix, if anything."""
    if red := _newly_red(runs, after, files):
        detail = f"Failing with the fix: {some_of([test.id for test in red])}."
        return Objection(ProofReason.FAILS_AFTER, detail, failure_text(red))
    later = pair(runs.before.results, after.results)
    for test in failing:
        if not _now_passes(test, later.get(test.id), runs, after, files):
            detail = f"With the fix, {test.id} was skipped, failed or did not run."
            return Objection(ProofReason.FAILS_AFTER, detail, after.seen.output)
    return None


def _now_passes(
    test: TestResult, now: TestResult | None, runs: Runs, after: Check, files: Collection[str]
) -> bool:
    stands_for_others = test.id == after.name or (now is None and test.outcome is Outcome.BROKEN)
    if not stands_for_others:
        return has_passed(now)
    # The runner crashed, or the file did not load, so nobody knows which test was at fault.
    return not is_red(now) and _ran_any(after, files) and not _newly_skipped(runs, after, files)


def failure_text(tests: Sequence[TestResult]) -> str:
    """The output of failed tests, each distinct text once."""
    return "\n\n".join(dict.fromkeys(test.output.strip("\n") for test in tests[:10]))


def _own(check: Check, files: Collection[str]) -> list[TestResult]:
    """When a patch changes only the data that tests read, any test may be its own."""
    tests = check.results.values()
    return [test for test in tests if not files or test.file is None or test.file in files]


def _on_base(runs: Runs, check: Check) -> dict[str, TestResult]:
    return pair(check.results, runs.baseline.results) if runs.baseline else {}


def _newly_red(runs: Runs, check: Check, files: Collection[str]) -> list[TestResult]:
    base = _on_base(runs, check)
    return [test for test in _own(check, files) if is_red(test) and not is_red(base.get(test.id))]


def _newly_skipped(runs: Runs, check: Check, files: Collection[str]) -> list[TestResult]:
    base = _on_base(runs, check)
    return [t for t in _own(check, files) if t.outcome is Outcome.SKIPPED and t.id not in base]


def _ran_any(check: Check, files: Collection[str]) -> bool:
    if check.seen.runner is None:
        return True
    return any(has_passed(test) and test.id != check.name for test in _own(check, files))
