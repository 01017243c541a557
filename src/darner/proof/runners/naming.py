"""Gives tests ids that are unique in a run and the same in the next."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from darner.proof.runners.observation import Outcome, Sighting, TestResult

_VOLATILE = re.compile(
    r"""
      (?:\d{4}-\d\d-\d\d[T _]|\w{3}\ \w{3}\ \d\d\ \d{4}\ )?\d\d:\d\d:\d\d(?:\.\d{1,9})?  # a time
    | (?<![\d.])1[7-9]\d{8}(?:\d{3}|\.\d{1,9})?(?!\d)  # seconds or milliseconds since 1970
    | 0x[0-9a-f]{9,16}\b  # an object's address
    | [0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}  # a random UUID
    """,
    re.VERBOSE,
)


def name_tests(
    tests: Sequence[TestResult], sightings: Sequence[Sighting]
) -> tuple[tuple[TestResult, ...], tuple[Sighting, ...]]:
    """Masks what changes from run to run, numbers the repeats, and keeps sightings in step."""
    counts: Counter[str] = Counter()
    taken: set[str] = set()
    named: list[TestResult] = []
    renamed: dict[str | None, TestResult] = {}
    for test in tests:
        name = stable = _VOLATILE.sub("*", test.id)
        while name in taken:
            counts[stable] += 1
            name = f"{stable} #{counts[stable] + 1}"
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
