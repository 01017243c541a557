"""What caused an error, and what a fix means to do about it."""

from dataclasses import dataclass
from enum import StrEnum

from darner.records.codes import Code


class Category(StrEnum):
    BUG = "bug"
    PERFORMANCE = "performance"
    SECURITY = "security"
    IMPROVEMENT = "improvement"
    CONFIGURATION = "configuration"
    DEPENDENCY = "dependency"
    EXTERNAL = "external"


class Confidence(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class NoTestReason(Code):
    NEEDS_NEW_HARNESS = (
        "needs_new_harness",
        "Reaching the change takes test infrastructure that the repository lacks.",
    )
    NOT_OBSERVABLE = ("not_observable", "The change has no effect that a test can see.")


@dataclass(frozen=True)
class Evidence:
    """Code that the diagnosis rests on. darner found `code` at this place in the tree."""

    path: str
    line: int
    code: str


@dataclass(frozen=True)
class Diagnosis:
    """`requested` marks something new that a reporter asked for in their own words."""

    title: str
    summary: str
    root_cause: str
    evidence: tuple[Evidence, ...]
    confidence: Confidence
    category: Category
    fixable: bool = True
    requested: bool = False


@dataclass(frozen=True)
class Plan:
    steps: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    risks: tuple[str, ...] = ()
