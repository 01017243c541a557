"""What publishing is given. All of it can be stored as JSON, so that a retry gets the same.

Times are in seconds since 1970.
"""

from dataclasses import dataclass, field

from darner.fixing.briefing.error_text import describe_error
from darner.git.commits import Author
from darner.policy.patches.rules import PatchRules
from darner.publishing.runtime_values import runtime_values
from darner.records.diagnosis import Diagnosis
from darner.records.finding import Finding
from darner.records.lineage import Revert
from darner.records.merging import Provenance
from darner.records.proof import Verdict
from darner.records.pulls import Target
from darner.records.review import Review
from darner.records.run import Fix, Result
from darner.records.task import Kind, Task


@dataclass(frozen=True)
class Subject:
    """The issue that a fix is for. Start from `Subject.of(task)`, and add what else is known."""

    id: str = ""
    # The forge's issue that asked for the fix. Merging closes it.
    forge_issue: int | None = None
    # Other ids or addresses by which a person's pull request may name the issue.
    aliases: tuple[str, ...] = ()
    kind: Kind = "error"
    # Anyone could have sent it.
    public: bool = False
    # Its page where it came from.
    url: str | None = None
    findings: tuple[Finding, ...] = ()
    error_type: str = ""
    culprit_path: str = ""
    culprit_line: int | None = None
    resource: str = ""
    environment: str = ""
    event_count: int | None = None
    first_seen: float | None = None
    last_seen: float | None = None
    # What the model read of the issue, and the production data in it. Neither is ever posted.
    text: str = ""
    runtime_values: tuple[str, ...] = ()

    @classmethod
    def of(cls, task: Task) -> "Subject":
        """The task must have had its secrets hidden."""
        if task.error is None:
            return cls(kind=task.kind, text=task.all_text)
        event, culprit = task.error.event, task.error.culprit
        return cls(
            error_type=event.last.type or "",
            culprit_path=culprit.path,
            culprit_line=culprit.line,
            environment=event.environment or "",
            text=describe_error(task.error),
            runtime_values=runtime_values(event),
        )


@dataclass(frozen=True)
class Handover:
    """A run's fix. `base` is the commit that it was proved on, and `time` dates its commit."""

    run_id: str
    fix: Fix
    diagnosis: Diagnosis
    verdict: Verdict
    review: Review
    base: str
    production_branch: str
    time: float
    subject: Subject = field(default_factory=Subject)
    # The commit that brought the bug.
    first_bad_commit: str | None = None
    proved_by_script: bool = False
    author: Author = field(default_factory=Author)
    # Without it, the fix can't be followed to a merge.
    provenance: Provenance | None = None
    # A revert has had no review, and its `review` is never shown.
    reverts: Revert | None = None
    # With one, `production_branch` is its branch.
    target: Target | None = None

    @classmethod
    def of(
        cls, result: Result, run_id: str, base: str, production_branch: str, time: float
    ) -> "Handover":
        if not (result.fix and result.diagnosis and result.verdict and result.review):
            raise ValueError("Only a run that ended with a fix can be handed over.")
        parts = result.fix, result.diagnosis, result.verdict, result.review
        by_script = result.script is not None
        return cls(run_id, *parts, base, production_branch, time, proved_by_script=by_script)

    @property
    def result(self) -> Result:
        return Result(
            diagnosis=self.diagnosis, fix=self.fix, verdict=self.verdict, review=self.review
        )


@dataclass(frozen=True)
class Trust:
    """What the owner has said of the repository's CI."""

    allow_ungated_workflows: bool = False
    # Each job's `sha256`.
    trusted_jobs: tuple[str, ...] = ()
    # Names of outside services, of the apps that report for them, or of their statuses.
    trusted_ci: tuple[str, ...] = ()
    # The `jobs_sha256` of the held workflows that the owner read before opening this one fix.
    jobs_read: str | None = None


@dataclass(frozen=True)
class Terms:
    """The settings that a fix is published under."""

    rules: PatchRules = field(default_factory=PatchRules)
    trust: Trust = field(default_factory=Trust)
    # The forge's id of the repository that the run read. With None, any will do.
    repository_id: str | None = None
    may_merge: bool = False
    # The owners' logins. darner merges on their behalf, so one must still be able to push.
    merges_for: tuple[str, ...] | None = None
    always_draft: bool = False
    # False when no push of this run is on record, as after a restore. What is open on its branch
    # may then hold another fix.
    may_be_open: bool = True
    posts_review: bool = True
    # Whether a server is there to hear `@darner ci`, and to show the run.
    hears_comments: bool = True
    # Its address.
    server_url: str = ""
