"""Whether anything else broke: a check with the patch against the same check without it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from darner.proof.check import Check, is_red
from darner.proof.commands.folder import holds
from darner.proof.pairing import family, pair
from darner.proof.runners.observation import Outcome, TestResult


@dataclass(frozen=True)
class Breakage:
    test: TestResult
    how: Literal["fails", "is skipped", "no longer runs"]

    def __str__(self) -> str:
        return f"{self.test.id} {self.how}"


def breakages(baseline: Sequence[Check], patched: Sequence[Check]) -> list[Breakage]:
    return [
        breakage for old, new in zip(baseline, patched, strict=True) for breakage in _of(old, new)
    ]


def unseen_deletions(patched: Sequence[Check], deleted: Sequence[str]) -> list[Breakage]:
    """An exit status cannot show that a test is gone, so there the deleted file does."""
    roots = [check.root for check in patched if check.seen.runner is None and not check.is_lint]
    return [
        Breakage(TestResult(path, path, Outcome.SKIPPED), "no longer runs")
        for path in deleted
        if any(holds(root, path) for root in roots)
    ]


def repeated(first: Sequence[Breakage], second: Sequence[Breakage]) -> list[Breakage]:
    """The breakages that a second run shows again. The others are flaky."""
    again = {family(breakage.test.id) for breakage in second}
    return [breakage for breakage in first if family(breakage.test.id) in again]


def _of(old: Check, new: Check) -> list[Breakage]:
    earlier = pair(new.results, old.results)
    found = [
        Breakage(test, "fails")
        for test in new.results.values()
        if is_red(test) and not is_red(earlier.get(test.id))
    ]
    found += _lost(old.results, pair(old.results, new.results))
    # A coverage floor or a step after the runner fails the command, and no test with it.
    if not found and old.exit_code == 0 and new.exit_code != 0:
        found.append(Breakage(new.results[new.name], "fails"))
    return found


def _lost(old: Mapping[str, TestResult], later: Mapping[str, TestResult]) -> list[Breakage]:
    found = []
    for test in old.values():
        now = later.get(test.id)
        # A file that failed to load is one result, which gives way to its tests once it loads.
        if now is None and test.outcome is not Outcome.BROKEN:
            found.append(Breakage(TestResult(test.id, test.file, test.outcome), "no longer runs"))
        elif now and now.outcome is Outcome.SKIPPED and test.outcome is not Outcome.SKIPPED:
            found.append(Breakage(now, "is skipped"))
    return found


def already_failing(baseline: Sequence[Check]) -> int:
    return sum(is_red(test) for check in baseline for test in check.results.values())
