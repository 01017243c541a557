"""Scans a difference: one reading finds problems, and a second one confirms or rejects each."""

from collections.abc import Sequence
from dataclasses import dataclass

from darner.models.budget import Budget
from darner.models.interface import Model
from darner.records.conversation import Usage
from darner.records.finding import Finding
from darner.records.tree import Tree
from darner.redaction.redactor import Redactor


@dataclass(frozen=True)
class Difference:
    """`paths` are those that differ, as `git.diffs.paths_between` lists them."""

    base: Tree
    head: Tree
    paths: Sequence[str]


@dataclass(frozen=True)
class Scan:
    """`findings` are confirmed, most severe first. `truncated`: some changes were not read."""

    findings: tuple[Finding, ...] = ()
    rejected: int = 0
    files_read: int = 0
    truncated: bool = False
    usage: Usage = Usage()


async def scan(difference: Difference, model: Model, budget: Budget, redactor: Redactor) -> Scan:
    """Raises RunFailure when the model fails, gives no answer, or the budget runs out."""
    raise NotImplementedError
