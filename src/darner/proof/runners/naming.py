"""Gives each test an id that is unique in its run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from darner.proof.runners.observation import Outcome, Sighting, TestResult


def name_tests(
    tests: Sequence[TestResult], sightings: Sequence[Sighting]
) -> tuple[tuple[TestResult, ...], tuple[Sighting, ...]]:
    """Numbers the repeats. A sighting keeps its test only if that is one of these."""
    counts: Counter[str] = Counter()
    taken: set[str] = set()
    named: list[TestResult] = []
    renamed: dict[str | None, TestResult] = {}
    for test in tests:
        name = test.id
        while name in taken:
            counts[test.id] += 1
            name = f"{test.id} #{counts[test.id] + 1}"
        taken.add(name)
        named.append(replace(test, id=name))
        # A probe can't tell namesakes apart, so a sighting goes to the first that failed.
        earlier = renamed.setdefault(test.id, named[-1])
        if test.outcome is Outcome.FAILED and earlier.outcome is not Outcome.FAILED:
            renamed[test.id] = named[-1]
    return tuple(named), tuple(
        replace(sighting, test=renamed[sighting.test].id if sighting.test in renamed else None)
        for sighting in sightings
    )
