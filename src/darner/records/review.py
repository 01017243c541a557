"""What the reviewers made of a fix."""

from dataclasses import dataclass
from enum import StrEnum

from darner.records.codes import Code


class Severity(StrEnum):
    NIT = "nit"
    MINOR = "minor"
    MAJOR = "major"
    CRITICAL = "critical"


class QuestionKind(StrEnum):
    IRREVERSIBLE = "irreversible"
    TRUST_BOUNDARY = "trust_boundary"
    BREAKS_CONTRACT = "breaks_contract"
    BILLING = "billing"
    UNEXPLAINED = "unexplained"
    NOT_REVIEWABLE = "not_reviewable"


class ReviewVerdict(StrEnum):
    PASSED = "passed"
    CHANGES_REQUESTED = "changes_requested"
    BLOCKED = "blocked"
    ERROR = "error"


class StopCode(Code):
    """Why a review ended without passing the fix."""

    ROUNDS = ("rounds", "The last round still found problems.")
    NO_REVISION = ("no_revision", "The model gave no revision that held up.")
    BUDGET_EXHAUSTED = ("budget_exhausted", "The run's budget ran out before the review ended.")
    CONTEXT_LIMIT = ("context_limit", "The conversation grew too long for the model to revise.")
    TIMED_OUT = ("timed_out", "The run's time ran out before the review ended.")
    REVIEWERS_FAILED = ("reviewers_failed", "No reviewer finished the last round.")
    TOO_FEW_REVIEWERS = ("too_few_reviewers", "A pass takes two reviewers, and one did not finish.")


@dataclass(frozen=True)
class Finding:
    severity: Severity
    explanation: str
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Question:
    """A decision that a reviewer leaves to a person."""

    kind: QuestionKind
    question: str
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Review:
    """After a pass, `open_findings` are notes. `choices_to_confirm` need a person.

    A pass also has `settled_findings`: those of earlier rounds, since mended or answered.
    """

    verdict: ReviewVerdict
    rounds: int
    stopped: StopCode | None = None
    open_findings: tuple[Finding, ...] = ()
    person_reasons: tuple[Question, ...] = ()
    observations: tuple[str, ...] = ()
    choices_to_confirm: tuple[str, ...] = ()
    settled_findings: tuple[Finding, ...] = ()
