"""Everything that a run is handed."""

from collections.abc import Callable
from dataclasses import dataclass, field

from darner.fixing.briefing.opening import History
from darner.fixing.journal import Journal, PlainJournal
from darner.models.budget import Budget
from darner.models.interface import Model
from darner.policy.patches.rules import PatchRules
from darner.proof.workshop import Workshop
from darner.records.defaults import (
    RUN_MINUTES,
)
from darner.records.resource import Resource
from darner.records.statuses import RunStatus
from darner.records.times import MINUTE
from darner.records.tree import Tree
from darner.redaction.redactor import Redactor


@dataclass(frozen=True)
class Workplace:
    """`deployed` is a workshop on the commit that raised the error, when the base is newer.

    `tell` hears of progress in words, and `enter` of each stage. `tree_at` gives a commit's tree.
    """

    workshop: Workshop
    resource: Resource
    model: Model
    budget: Budget
    redactor: Redactor
    rules: PatchRules = field(default_factory=PatchRules)
    journal: Journal = field(default_factory=PlainJournal)
    history: History = lambda _path, _line: ()
    deployed: Workshop | None = None
    seconds: float = RUN_MINUTES * MINUTE
    tell: Callable[[str], None] = lambda _: None
    enter: Callable[[RunStatus], None] = lambda _: None
    tree_at: Callable[[str], Tree] | None = None
