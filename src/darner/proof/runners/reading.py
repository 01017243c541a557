"""Turns a finished test command into an observation."""

import re
from dataclasses import replace

from darner.proof.runners.go import read_go_test
from darner.proof.runners.naming import name_tests
from darner.proof.runners.observation import Observation, TestResult
from darner.proof.runners.reports import read_reports
from darner.proof.runners.tap import read_tap
from darner.records.tree import Tree
from darner.sandbox.interface import CommandResult

OUTPUT_CHARS = 8000
"""Of one test's failure text."""

_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}[A-Za-z]")


def observe(result: CommandResult, *, root: str, tree: Tree) -> Observation:
    """`tree` is the one that the command ran in, patch included, and `root` its folder there."""
    output = _COLOUR.sub("", result.output)
    seen = read_reports(result.reports, output)
    if (events := result.reports.get("go-test.jsonl")) is not None:
        go = read_go_test(events, output, root=root, tree=tree)
        seen = replace(
            go,
            runner=seen.runner or go.runner,
            tests=seen.tests + go.tests,
            sightings=seen.sightings,
            watched=seen.watched and seen.runner is not None,
            complete=seen.complete and go.complete,
        )
    # Tests can print anything, so output is read only when nothing better exists.
    elif seen.runner is None and (tap := read_tap(output, root=root, tree=tree)):
        seen = replace(tap, sightings=seen.sightings, watched=seen.watched)
    tests, sightings = name_tests([_tidy(test) for test in seen.tests], seen.sightings)
    complete = seen.complete and result.limit is None
    return replace(seen, tests=tests, sightings=sightings, complete=complete)


def _tidy(test: TestResult) -> TestResult:
    output = test.output
    if len(output) > OUTPUT_CHARS:
        # JavaScript puts the error first, and Python last.
        half = OUTPUT_CHARS // 2 - 4
        output = f"{output[:half]}\n[...]\n{output[-half:]}"
    return replace(test, output=_COLOUR.sub("", output).strip("\n"))
