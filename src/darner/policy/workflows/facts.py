"""What the gate needs to know that a tree does not say."""

from dataclasses import dataclass
from enum import StrEnum


class Stage(StrEnum):
    """What darner is about to do. Each stage counts the jobs of the one before it, and more."""

    OPEN = "open"
    CI = "ci"
    QUEUE = "queue"


class Forge(StrEnum):
    GITHUB = "github"
    GITEA = "gitea"
    FORGEJO = "forgejo"


@dataclass(frozen=True)
class Facts:
    base_branch: str = "main"
    # The production and default branches, where they are not the base branch.
    other_branches: tuple[str, ...] = ()
    fix_prefixes: tuple[str, ...] = ("darner/",)
    # Shell-style patterns, in lower case.
    own_labels: tuple[str, ...] = ("darner", "darner/*", "darner:fix")
    # Collaborators with the triage role, a custom role or one that could not be read.
    labelers_without_write: tuple[str, ...] = ()
    # With None, the folders of every forge are read.
    forge: Forge | None = None

    @property
    def trusted_branches(self) -> tuple[str, ...]:
        return (self.base_branch, *self.other_branches)

    @property
    def queue_prefix(self) -> str:
        return f"gh-readonly-queue/{self.base_branch}/"
