"""What a run made of its task."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from darner.records.conversation import Usage
from darner.records.diagnosis import Diagnosis, NoTestReason, Plan
from darner.records.failures import FailureCode
from darner.records.holds import Hold, Violation
from darner.records.patch import Patch
from darner.records.proof import Script, Verdict
from darner.records.review import Review
from darner.records.skips import SkipCode


@dataclass(frozen=True)
class Fix:
    """A patch that was not refuted, with what its author and the rules say of it."""

    patch: Patch
    choices: tuple[str, ...] = ()
    not_fixed: str | None = None
    no_test: NoTestReason | None = None
    holds: tuple[Hold, ...] = ()
    why_no_test: str | None = None


@dataclass(frozen=True)
class Failure:
    code: FailureCode
    detail: str = ""


@dataclass(frozen=True)
class Result:
    """Exactly one of `fix`, `skipped` and `failure` is set.

    Without a fix, `verdict` is the last attempt's, and `failing_test` or `script` is a test
    that was seen to fail, for whoever takes over. `unfinished` is an attempt that was proven
    before the run ended for another reason. `flagged` has the values in its code that a scanner
    took for secrets, which are never shown.
    """

    usage: Usage = field(default_factory=Usage)
    diagnosis: Diagnosis | None = None
    plan: Plan | None = None
    fix: Fix | None = None
    verdict: Verdict | None = None
    review: Review | None = None
    script: Script | None = None
    failing_test: Patch = field(default_factory=Patch)
    unfinished: Patch = field(default_factory=Patch)
    violations: tuple[Violation, ...] = ()
    skipped: SkipCode | None = None
    failure: Failure | None = None
    flagged: tuple[str, ...] = ()

    @property
    def paths_to_change(self) -> Sequence[str]:
        """What the fix changes, or without one, what the diagnosis proposes to."""
        if self.fix:
            return self.fix.patch.paths
        return self.plan.files if self.plan and self.diagnosis and self.diagnosis.fixable else ()
