"""Whether a failing test shows the production error."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from darner.errors.messages import normalise_message, same_type
from darner.errors.reading import events_in_text
from darner.proof.check import Check
from darner.proof.pairing import family
from darner.proof.parts import Parts
from darner.proof.regression import Runs
from darner.proof.runners.observation import Sighting, TestResult
from darner.records.event import Frame, MappedError, Raised
from darner.records.excerpts import one_line
from darner.sandbox.interface import WORK

_HANDLER = re.compile(r"except|catch|suppress|rescue|recover|error_?handler", re.IGNORECASE)
_NAME = re.compile(r"([\w$]+)(?: \[as [^\]]*\])?$")


@dataclass(frozen=True)
class Quarry:
    """The production error, and the test code that must not be what raises it."""

    error: MappedError
    is_test_code: Callable[[str], bool]
    test_text: str

    def sightings(self, check: Check) -> list[Sighting]:
        """Raises that have the production error's type and message, wherever they came from."""
        wanted = normalise_message(self.error.raised.message)
        return [
            sighting
            for sighting in (check.seen.sightings if check.seen.watched else self._printed(check))
            if same_type(sighting.raised.type, self.error.raised.type)
            and normalise_message(sighting.raised.message) == wanted
        ]

    def genuine(self, check: Check) -> list[Sighting]:
        return [s for s in self.sightings(check) if not s.forged and self._from_culprit(s.raised)]

    def _printed(self, check: Check) -> list[Sighting]:
        """Traces in the output. A test that names the culprit's file may have printed one."""
        names_culprit = PurePosixPath(self.error.culprit.path).name in self.test_text
        return [
            Sighting(raised, names_culprit, None)
            for event in events_in_text(check.seen.output)
            for raised in event.chain
        ]

    def _from_culprit(self, raised: Raised) -> bool:
        for frame in reversed(raised.frames):
            if self.is_test_code(_path(frame)):
                return False
            if self._is_culprit(frame):
                return True
        return False

    def _is_culprit(self, frame: Frame) -> bool:
        culprit = self.error.culprit
        if _path(frame) != culprit.path:
            return False
        name = _plain_name(culprit.frame.function)
        if name and name == _plain_name(frame.function):
            return True
        return frame.line == culprit.line or (name is None and culprit.line is None)


def _path(frame: Frame) -> str:
    return frame.file.removeprefix("file://").removeprefix(f"{WORK}/")


def _plain_name(function: str | None) -> str | None:
    """`total` for `Cart.total` and `async Object.total [as sum]`; None when it has no name."""
    if function == "<module>":
        return function
    found = _NAME.search((function or "")[-200:])
    return found[1] if found else None


def why_not_reproduced(
    quarry: Quarry, runs: Runs, failing: Sequence[TestResult], parts: Parts
) -> str | None:
    """None when the regression tests fail with the production error; otherwise, how they differ."""
    ids = {test.id for test in failing}

    def in_these_tests(check: Check) -> list[Sighting]:
        anywhere = runs.before.name in ids
        wanted = {family(test_id) for test_id in ids}
        return [
            s for s in quarry.genuine(check) if anywhere or not s.test or family(s.test) in wanted
        ]

    raised, culprit = quarry.error.raised, quarry.error.culprit
    error = one_line(f"{raised.type}: {raised.message}", 160)
    seen = in_these_tests(runs.before)
    if not (seen and runs.hit):
        if quarry.sightings(runs.before) and not quarry.genuine(runs.before):
            return (
                f"The test sees {error}, but from itself, a mock or code other than {culprit.path}."
            )
        return f"The failing test does not raise {error} through {culprit.path}."
    if in_these_tests(runs.after):
        first_line = seen[0].raised.message.partition("\n")[0]
        shown = any(first_line in test.output for test in failing)
        handled = any(_HANDLER.search(text) for c in parts.source for _, text in c.added_lines)
        if not (shown and handled):
            return f"{error} is still raised with the fix, so the test fails for another reason."
    return None
