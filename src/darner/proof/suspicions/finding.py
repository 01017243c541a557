"""Collects the suspicions that need no run."""

from collections.abc import Sequence

from darner.proof.parts import Parts
from darner.proof.suspicions.assertions import tests_without_assertion
from darner.proof.suspicions.harness import harness_changes, loosened_support, tampering
from darner.proof.suspicions.swallowing import swallowed_errors
from darner.records.patch import Change, Patch
from darner.records.proof import Script, Suspicion, SuspicionCode
from darner.records.resource import Resource


def find_suspicions(
    patch: Patch, parts: Parts, script: Script | None, resources: Sequence[Resource]
) -> list[Suspicion]:
    scripts = [Change(script.name, None, script.content.encode())] if script else []
    test_files = set(parts.test_files)
    tests = [change for change in parts.tests if change.path in test_files]
    commands = [c for r in resources for c in (*r.test, *r.lint, r.services or "")]
    found = [
        (SuspicionCode.SWALLOWS_ERROR, change.path, line)
        for change in parts.source
        for line in swallowed_errors(change)
    ]
    found += [
        (SuspicionCode.NO_ASSERTION, change.path, line)
        for change in (*tests, *scripts)
        for line in tests_without_assertion(change, is_script=change in scripts)
    ]
    meddling = [
        *((c.path, harness_changes(c, commands)) for c in patch if c.path not in test_files),
        *((c.path, tampering(c, is_source=True)) for c in parts.source),
        *((c.path, tampering(c, is_source=False)) for c in (*parts.tests, *scripts)),
        *((c.path, loosened_support(c)) for c in parts.support),
    ]
    found += [
        (SuspicionCode.CHANGES_TEST_SETUP, path, lines[0]) for path, lines in meddling if lines
    ]
    return [Suspicion(*each) for each in dict.fromkeys(found)]
