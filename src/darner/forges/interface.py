"""One repository on a forge, and the ways that asking it fails."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Protocol

from darner.forges.records import (
    ForgeDeployment,
    ForgeIssue,
    Happening,
    Label,
    LineComment,
    MergeAnswer,
    Proposal,
    RepositoryFacts,
    Role,
)
from darner.git.transport import Remote
from darner.records.base_branch import BaseBranch, Landing
from darner.records.checks import Check, Checks
from darner.records.problem import Outage, Problem
from darner.records.pulls import PullRequest, PullSummary, Standing

MAX_ANSWER_BYTES = 16 * 1024 * 1024


class ForgeError(Problem):
    """None of these holds a credential."""


class AccessLost(ForgeError):
    """The credential is refused, or no longer sees the repository."""


class PermissionMissing(ForgeError):
    """The credential sees the repository and may not do this."""


class Rejected(ForgeError):
    """The forge refused the request, and will refuse it again."""


class NotFound(Rejected):
    """darner sees the repository, and this is not in it."""


class Unavailable(ForgeError, Outage):
    """No usable answer came. A write may have taken effect; repeating the call is safe."""


class RateLimited(Unavailable):
    """Repeat the call after `retry_after` seconds."""

    def __init__(self, cause: str, remedy: str, retry_after: float = 60.0) -> None:
        super().__init__(cause, remedy)
        self.retry_after = retry_after


class Merging(Protocol):
    """Both ways to merge are pinned to the head. No forge pins the base branch or the labels."""

    def base_branch(self, name: str) -> BaseBranch: ...

    def standing(self, number: int, *, with_queue: bool = False) -> Standing | None:
        """Its place in the queue costs a request that is never free, so it is read if asked."""

    def merge(self, number: int, landing: Landing) -> MergeAnswer:
        """It never asks to override a rule. After a lost answer, `standing` says who merged."""

    def enqueue(self, number: int, commit: str) -> MergeAnswer: ...

    def dequeue(self, number: int) -> None:
        """Only if darner queued it."""


class Forge(Protocol):
    """Commits and branches are not here: git reads and writes them through `remote`.

    Every write can be repeated. No call waits or retries: that is its caller's choice.
    """

    @property
    def merging(self) -> Merging: ...

    def remote(self) -> Remote:
        """Ask again for each fetch or push, since its credential may expire."""

    def repository(self) -> RepositoryFacts: ...

    def is_private(self) -> bool:
        """As `repository` says it, without the requests that the other facts take."""

    def own_login(self) -> str:
        """The login on what darner writes."""

    def role(self, login: str) -> Role:
        """`Role.NONE` for a login that the forge does not know."""

    def collaborator_roles(self) -> Mapping[str, Role] | None:
        """Each login's role, or None when they could not be read in full.

        Where a forge lists teams and not their members, a key is `organization/team`.
        """

    def pull_request(self, number: int) -> PullRequest | None: ...

    def open_pull_requests(self) -> Sequence[PullSummary]: ...

    def ensure_pull_request(self, proposal: Proposal) -> PullRequest:
        """The branch's pull request as it is, even a closed one; else a new one.

        Where drafts are unsupported it opens ready for review, and its `draft` says so.
        """

    def ensure_description(self, number: int, title: str, body: str) -> None:
        """Set a pull request's title and body. A draft stays a draft."""

    def ensure_labels(self, number: int, labels: Sequence[Label]) -> None:
        """Add these to a pull request or an issue, creating those that the repository lacks."""

    def ensure_reviewers(self, number: int, reviewers: Sequence[str]) -> None:
        """Ask each `login` or `organization/team` that has not been asked and has not reviewed.

        One that the forge refuses is passed over.
        """

    def ensure_comment(self, number: int, topic: str, text: str) -> None:
        """Leave exactly one comment of darner's on this topic, with this text."""

    def ensure_review(
        self,
        number: int,
        commit: str,
        text: str,
        comments: Sequence[LineComment] = (),
        topic: str = "review",
    ) -> None:
        """Leave one review of this commit on this topic. It gives no verdict.

        If the forge refuses the line comments, the review goes without them.
        """

    def issue(self, number: int, as_of: datetime | None = None) -> ForgeIssue | None:
        """The issue as it stood then, or now. None when the number is not an issue's."""

    def checks(self, commit: str) -> Checks:
        """The latest result of each check and status. `activity` does not report these."""

    def job_log(self, commit: str, check: Check) -> bytes | None:
        """None unless the check is a job of the forge's own workflows."""

    def activity(self, cursor: str | None) -> tuple[Sequence[Happening], str]:
        """What happened since the cursor, oldest first, and the cursor to store for next time.

        None starts from now. A happening can come twice, and darner's own come too.
        """

    def deployments(self, environment: str) -> Sequence[ForgeDeployment]:
        """Those of the newest 20 that succeeded, latest success first. Gitea records none."""

    def close(self) -> None:
        """Drop open connections."""
