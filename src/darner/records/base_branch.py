"""The branch that a fix would merge into, and the forge's rules for it."""

from dataclasses import dataclass
from enum import StrEnum


class MergeMethod(StrEnum):
    SQUASH = "squash"
    MERGE = "merge"
    REBASE = "rebase"


@dataclass(frozen=True)
class RequiredCheck:
    name: str
    # The one app whose check run counts.
    app_id: int | None = None
    # The name is a glob, and every check that it matches is required.
    is_pattern: bool = False


@dataclass(frozen=True)
class MergeQueue:
    """Nobody can word a queue's commit. Besides the title, these texts reach the branch."""

    lands_commit_messages: bool = True
    lands_description: bool = True


@dataclass(frozen=True)
class BaseBranch:
    # As in the forge's RepositoryFacts.
    repository_id: str
    # Empty when the branch is gone.
    tip: str
    methods: tuple[MergeMethod, ...]
    required_checks: tuple[RequiredCheck, ...] = ()
    requires_up_to_date: bool = False
    required_approvals: int = 0
    queue: MergeQueue | None = None
    darner_can_bypass: bool = False
    # The names of the rules that darner does not know, or does not check.
    unchecked: tuple[str, ...] = ()
    # False when some rule may have gone unread.
    whole: bool = True
    # False when even a rule that runs a workflow may have.
    rulesets_read: bool = True
    # Of the repository, as in RepositoryFacts.
    private: bool = False


@dataclass(frozen=True)
class Landing:
    """One commit, and how to merge it. A rebase has no use for the words."""

    commit: str
    method: MergeMethod
    title: str
    body: str
