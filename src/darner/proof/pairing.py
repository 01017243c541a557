"""Finds the same test in two runs, though its id may hold the time or a random value."""

import re
from collections import defaultdict, deque
from collections.abc import Mapping

from darner.proof.runners.observation import TestResult

_PARAMETERS = re.compile(r"\[.*", re.DOTALL)
_VOLATILE = re.compile(
    r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? \w{2,3} \w{2,3} \d{4}"
    r"|\d{4}-\d\d-\d\d|\d\d?[:/]\d\d?(?:[:/]\d{2,4})?(?:\.\d+)?|\d+\.\d{6,}|\d{5,}"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?:0x)?[0-9a-f]{12,}\b"
    r"|(?<=/tmp/)[\w.-]+"
)


def family(test_id: str) -> str:
    """An id without the parts that can differ from run to run."""
    if "::" in test_id:
        path, _, name = test_id.partition("::")
        test_id = f"{path}::{_PARAMETERS.sub('[]', name)}"
    return _VOLATILE.sub("#", test_id)


def pair(
    first: Mapping[str, TestResult], second: Mapping[str, TestResult]
) -> dict[str, TestResult]:
    """For each id in `first`, its result in `second`: by id, then by order within a family."""
    spare: defaultdict[str, deque[TestResult]] = defaultdict(deque)
    for test_id, test in second.items():
        if test_id not in first:
            spare[family(test_id)].append(test)
    pairs = {}
    for test_id in first:
        if test_id in second:
            pairs[test_id] = second[test_id]
        elif waiting := spare.get(family(test_id)):
            pairs[test_id] = waiting.popleft()
    return pairs
