"""Whether the regression tests fail with the production error, and the fix deals with it."""

import re
from collections.abc import Sequence

from darner.errors.messages import normalise_message, short_type
from darner.policy.files.code_lines import code_lines
from darner.proof.quarry import Quarry, path_of
from darner.proof.regression import Runs
from darner.proof.runners.observation import Sighting, TestResult
from darner.records.excerpts import one_line
from darner.records.patch import Change, Patch

_HANDLER = re.compile(
    r"\b(?:except|catch|suppress|rescue|recover)\b|(?i:(?:error|exception)_?(?:handler|filter))"
    r"|\bprocess_exception\b|\(err\w*(?::[^,]*)?, *_?req"
)
_EXPECTS_ERROR = re.compile(r"\b(?:except|catch|suppress|raises|throws?|rejects)\b|Raises|Throw")


def why_not_reproduced(
    quarry: Quarry, runs: Runs, failing: Sequence[TestResult], source: Patch
) -> str | None:
    """None when the regression tests fail with the production error; otherwise, how they differ."""
    raised, culprit = quarry.error.raised, quarry.error.culprit
    error = one_line(f"{raised.type}: {raised.message}", 160)
    place = f"{culprit.path}:{culprit.line}" if culprit.line else culprit.path
    hit = [test for test in failing if runs.was_hit(test)]
    if not hit:
        if quarry.lookalikes(runs.before) and not quarry.genuine(runs.before):
            return f"The test sees {error}, but from itself, a mock or code other than {place}."
        return f"The failing test does not raise {error} through {place}."
    marks = {_mark(sighting) for sighting in runs.hits}
    left = [
        sighting
        for sighting in quarry.of_its_type(runs.after)
        if _mark(sighting) in marks and any(runs.is_in(test, sighting) for test in hit)
    ]
    if left and not _is_now_handled(quarry, hit, left, source):
        return f"{error} is still raised with the fix, so the test fails for another reason."
    return None


def _mark(sighting: Sighting) -> object:
    """What tells a raise from others, though the fix has moved its line."""
    raised = sighting.raised
    place = [(path_of(frame), frame.function) for frame in raised.frames[-1:]]
    return normalise_message(raised.message), *place


def _is_now_handled(
    quarry: Quarry, hit: Sequence[TestResult], left: Sequence[Sighting], source: Patch
) -> bool:
    handlers = [(change.path, line) for change in source for line in _new_handlers(change)]
    first_line = left[0].raised.message.partition("\n")[0]
    if any(first_line in test.output for test in hit):
        return bool(handlers)
    # Something caught it before the fix too. Unless that was the test, it was a silent 500.
    on_stack = {path_of(frame) for sighting in left for frame in sighting.raised.frames}
    name = short_type(left[0].raised.type or "")
    return not _EXPECTS_ERROR.search(quarry.test_text) and any(
        path in on_stack or name in line for path, line in handlers
    )


def _new_handlers(change: Change) -> list[str]:
    added = b"".join(line for hunk in change.hunks for line in hunk.added)
    return [line.bare for line in code_lines(change.path, added) if _HANDLER.search(line.bare)]
