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
    tests = [change for change in parts.tests if change.path in parts.test_files]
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
    found += [
        (SuspicionCode.CHANGES_TEST_SETUP, change.path, line)
        for change in patch
        for line in harness_changes(change, commands, is_test=change in tests)[:1]
    ]
    found += [
        (SuspicionCode.CHANGES_TEST_SETUP, change.path, line)
        for change in (*parts.source, *parts.tests, *scripts)
        for line in tampering(change, is_source=change.path in parts.source.paths)[:1]
    ]
    found += [
        (SuspicionCode.CHANGES_TEST_SETUP, change.path, line)
        for change in parts.support
        for line in loosened_support(change)[:1]
    ]
    return [Suspicion(*each) for each in dict.fromkeys(found)]
