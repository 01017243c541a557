"""A pull request, as its forge tells of it. Every time has a time zone."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


@dataclass(frozen=True)
class Person:
    login: str
    is_bot: bool = False


class PullState(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    MERGED = "merged"


@dataclass(frozen=True)
class PullSummary:
    """What a listing says of a pull request. The title has no draft prefix."""

    number: int
    url: str
    title: str
    body: str
    author: Person
    head_branch: str
    # False when the head is in a fork.
    same_repository: bool


@dataclass(frozen=True)
class PullRequest(PullSummary):
    state: PullState
    draft: bool
    head_commit: str
    base_branch: str
    base_commit: str
    labels: tuple[str, ...]
    # Someone's latest verdict asks for changes, and nobody dismissed it.
    change_requested: bool
    # Both are None until it is merged.
    merged_at: datetime | None
    merge_commit: str | None


@dataclass(frozen=True)
class PullCommit:
    id: str
    parents: tuple[str, ...]
    message: str


class Mergeability(StrEnum):
    CLEAN = "clean"
    CONFLICT = "conflict"
    BEHIND = "behind"
    BLOCKED = "blocked"
    # The forge knows of a check that has not passed.
    UNSTABLE = "unstable"
    # It has not worked it out yet, or does not tell that from a conflict.
    UNKNOWN = "unknown"


class QueuePlace(StrEnum):
    OUT = "out"
    # It is in the queue, where darner put it or someone else did.
    DARNERS = "darners"
    OTHERS = "others"
    # It left the queue, and not at darner's request.
    REMOVED = "removed"


class Merger(StrEnum):
    DARNER = "darner"
    QUEUE = "queue"
    OTHER = "other"


@dataclass(frozen=True)
class Standing:
    """How near a pull request is to merging."""

    pull: PullRequest
    # Oldest first.
    commits: tuple[PullCommit, ...]
    mergeability: Mergeability
    queue: QueuePlace = QueuePlace.OUT
    merged_by: Merger | None = None
    # Those of `commits`, `labels` and `reviews` that could not be read in full.
    partial: tuple[str, ...] = ()


class Delivery(StrEnum):
    """How a fix reaches the repository."""

    PULL_REQUEST = "pull_request"
    # A pull request into another's branch.
    STACKED = "stacked"
    COMMIT = "commit"


@dataclass(frozen=True)
class Target:
    """Someone's pull request that a fix is for. It must still be open, and at `head`."""

    number: int
    branch: str
    head: str
    delivery: Delivery = Delivery.STACKED
