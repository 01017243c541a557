"""What one test command was seen to do."""

from dataclasses import dataclass
from enum import StrEnum

from darner.records.event import Raised


class Outcome(StrEnum):
    """`skipped` covers expected failures and to-dos. `broken` never reached the code under test."""

    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    BROKEN = "broken"


@dataclass(frozen=True)
class TestResult:
    """`id` is unique in a run, and as stable as the test's name. `file` is a tree path, if known.

    A file that could not be loaded is one `broken` result, whose `id` is its path.
    """

    __test__ = False  # pytest would collect a class of this name wherever it is imported.

    id: str
    file: str | None
    outcome: Outcome
    output: str = ""


@dataclass(frozen=True)
class Sighting:
    """An exception that the runtime raised, printed or not, while `test` ran.

    Frames in the tree have tree paths; the others are absolute. `forged` says that a mock
    raised it, or that its stack was made to look like another's.
    """

    raised: Raised
    forged: bool
    test: str | None


@dataclass(frozen=True)
class Observation:
    """`runner` is None when no known runner ran, which leaves only the exit status.

    When `watched`, no sighting means no raise. `complete` is false when the runner died or
    stopped early, so a test that is missing may still exist.
    """

    runner: str | None
    tests: tuple[TestResult, ...]
    sightings: tuple[Sighting, ...]
    watched: bool
    output: str
    complete: bool
