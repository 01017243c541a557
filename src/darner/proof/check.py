"""One command's run, as results that can be compared with another run's."""

import re
from dataclasses import dataclass
from functools import cached_property

from darner.proof.runners.observation import Observation, Outcome, TestResult
from darner.sandbox.interface import Limit

_NOT_FOUND = (126, 127)
_NO_RUNNER = re.compile(r"^\S*python[\d.]*: No module named ", re.MULTILINE)
_DID_NOT_LOAD = re.compile(
    r"^(?:ImportError|ModuleNotFoundError|SyntaxError|IndentationError|TabError)\b"
    r"|\b(?:ERR_)?MODULE_NOT_FOUND\b|\bERR_REQUIRE_ESM\b|\bERR_PACKAGE_PATH_NOT_EXPORTED\b"
    r"|\b(?:require|module|__dirname) is not defined in ES module"
    r"|\berror TS\d+|^error\[E\d+\]|\bCOMPILATION ERROR\b|\(LoadError\)|\b[Ss]yntax error\b",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Check:
    """`root` is the folder of the resource that the command belongs to."""

    command: str
    root: str
    exit_code: int | None
    limit: Limit | None
    seconds: float
    seen: Observation
    is_lint: bool = False

    @property
    def name(self) -> str:
        return f"`{self.command}` in {self.root}" if self.root else f"`{self.command}`"

    @property
    def by_exit_status(self) -> bool:
        """Whether only the exit status says how the command went, or how it ended."""
        return self.seen.runner is None or not self.seen.complete or self.limit is not None

    @property
    def lacks_tool(self) -> bool:
        return self.seen.runner is None and (
            self.exit_code in _NOT_FOUND or bool(_NO_RUNNER.search(self.seen.output))
        )

    @property
    def ran_nothing(self) -> bool:
        """A test runner started, and every test was skipped or there was none."""
        tests = self.seen.tests
        return not self.by_exit_status and all(test.outcome is Outcome.SKIPPED for test in tests)

    @property
    def passed(self) -> bool:
        return (
            self.exit_code == 0
            and not self.ran_nothing
            and not any(map(is_red, self.results.values()))
        )

    @cached_property
    def results(self) -> dict[str, TestResult]:
        """Each test by id, and the command itself under `name`, so that one rule judges both."""
        whole = TestResult(self.name, None, self._own_outcome(), self.seen.output)
        return {test.id: test for test in (*self.seen.tests, whole)}

    def _own_outcome(self) -> Outcome:
        if not self.by_exit_status or (self.seen.runner is None and self.exit_code == 0):
            return Outcome.PASSED
        if self.lacks_tool or _DID_NOT_LOAD.search(self.seen.output[-4000:]):
            return Outcome.BROKEN
        return Outcome.FAILED


def is_red(test: TestResult | None) -> bool:
    return test is not None and test.outcome in (Outcome.FAILED, Outcome.BROKEN)


def has_passed(test: TestResult | None) -> bool:
    return test is not None and test.outcome is Outcome.PASSED
