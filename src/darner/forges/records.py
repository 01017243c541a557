"""What a forge says about a repository, in darner's words. Every time has a time zone."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from darner.policy.workflows.facts import ForgeKind
from darner.records.pulls import Person


class Role(StrEnum):
    ADMIN = "admin"
    MAINTAIN = "maintain"
    WRITE = "write"
    TRIAGE = "triage"
    READ = "read"
    NONE = "none"
    # One that an organization defined, or that darner does not know.
    CUSTOM = "custom"

    @property
    def can_write(self) -> bool:
        return self in (Role.ADMIN, Role.MAINTAIN, Role.WRITE)


@dataclass(frozen=True)
class MissingPermission:
    name: str
    remedy: str


@dataclass(frozen=True)
class RepositoryFacts:
    kind: ForgeKind
    # Survives a rename or a transfer, and is unique on its server.
    id: str
    installation_id: str | None
    full_name: str
    url: str
    default_branch: str
    # An internal repository is not private.
    private: bool
    missing_permissions: tuple[MissingPermission, ...] = ()


@dataclass(frozen=True)
class Label:
    name: str
    # Six hex digits. The colour and description apply only where the label has to be created.
    color: str = "5319e7"
    description: str = ""


@dataclass(frozen=True)
class Proposal:
    """A pull request to open."""

    head_branch: str
    base_branch: str
    title: str
    body: str
    draft: bool = False


@dataclass(frozen=True)
class LineComment:
    path: str
    # In the file as the pull request leaves it.
    line: int
    text: str


@dataclass(frozen=True)
class IssueComment:
    author: Person
    at: datetime
    # None when it may have been edited since, and the forge can't say what stood then.
    text: str | None


@dataclass(frozen=True)
class ForgeIssue:
    """The title, body and comments are those of the time asked for; the rest is of now."""

    number: int
    url: str
    author: Person
    is_open: bool
    labels: tuple[str, ...]
    # Each is None when it may have been edited since, and the forge can't say what stood then.
    title: str | None
    body: str | None
    comments: tuple[IssueComment, ...]


class MergeAnswer(StrEnum):
    """To a request to merge a pull request, or to queue it."""

    ACCEPTED = "accepted"
    HEAD_MOVED = "head_moved"
    # A rule or a conflict stands in the way, or the forge is still working that out.
    REFUSED = "refused"


@dataclass(frozen=True)
class ForgeDeployment:
    id: str
    commit: str
    environment: str
    started_at: datetime
    succeeded_at: datetime


@dataclass(frozen=True)
class Commented:
    """A comment on an issue or a pull request. One on a line of the diff has a `path`."""

    id: str
    number: int
    by: Person
    at: datetime
    text: str
    on_pull: bool
    # The text is today's. Once it is edited, it may not be what `by` wrote.
    edited: bool = False
    path: str | None = None
    line: int | None = None


class Verdict(StrEnum):
    APPROVED = "approved"
    CHANGE_REQUESTED = "change_requested"
    COMMENTED = "commented"


@dataclass(frozen=True)
class Reviewed:
    """A submitted review. Its line comments come apart, each as a `Commented`."""

    id: str
    number: int
    by: Person
    at: datetime
    text: str
    verdict: Verdict
    edited: bool = False


@dataclass(frozen=True)
class Labeled:
    """A label was added to an issue that is not a pull request."""

    id: str
    number: int
    by: Person
    at: datetime
    label: str


@dataclass(frozen=True)
class PullChanged:
    """Something about a pull request changed: read it again. Each change has its own id."""

    id: str
    number: int
    at: datetime


# An `id` is unique in its repository and the same at every reading.
Happening = Commented | Reviewed | Labeled | PullChanged
