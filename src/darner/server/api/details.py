"""Describes a whole run and a whole issue for the OpenAPI document. Both are built as JSON."""

from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from darner.issues.summaries import IssueSummary
from darner.projects.binding import BlockerCode
from darner.projects.fields import Moment, Uuid
from darner.publishing.outcomes import HeldWorkflows, UngatedJob
from darner.records.conversation import Usage
from darner.records.diagnosis import Diagnosis, NoTestReason, Plan
from darner.records.event import Event
from darner.records.failures import FailureCode
from darner.records.finding import Finding
from darner.records.holds import Hold, Violation
from darner.records.proof import Proof, RepositoryChecks, Script, Suspicion
from darner.records.review import Review
from darner.records.source import Origin, SourceCode
from darner.runs.reasons import NoRunCode
from darner.runs.views.aftermaths import LineageEvidence
from darner.runs.views.summaries import RunSummary


@dataclass(frozen=True, kw_only=True)
class _Explained:
    message: str
    remedy: str


@dataclass(frozen=True, kw_only=True)
class HoldReason(Hold, _Explained):
    """Why the fix waits for a person."""


@dataclass(frozen=True, kw_only=True)
class BrokenRule(Violation):
    """Why the patch was rejected."""

    remedy: str


@dataclass(frozen=True, kw_only=True)
class ProofSuspicion(Suspicion, _Explained):
    """Something about the patch that the proof does not vouch for."""


@dataclass(frozen=True, kw_only=True)
class RunProof(Proof, _Explained):
    """What running the patch showed."""

    proven: bool = field()
    suspicions: tuple[ProofSuspicion, ...]


@dataclass(frozen=True, kw_only=True)
class RunChecks(RepositoryChecks):
    """The repository's own checks. `broken` are those that the patch is to blame for."""

    message: str = field()


@dataclass(frozen=True, kw_only=True)
class RunReview(Review):
    """An empty list is left out. After a pass, `open_findings` are notes."""

    stopped_message: str = ""


class RunCommit(BaseModel):
    sha: str
    origin: Origin | None


class WhyNoSource(BaseModel):
    reason: SourceCode
    message: str
    remedy: str
    deployment_id: Uuid | None


class Report(BaseModel):
    own_words: str = Field(description="What the reporter wrote.")
    text: str = Field(description="What others wrote around it.")


class WhatWasTold(BaseModel):
    finding: Finding | None = Field(description="The worst of `findings`.")
    findings: list[Finding]
    report: Report | None


class RunDetail(WhatWasTold, RunSummary):
    source_commit: RunCommit | None
    source_unavailable: WhyNoSource | None
    diagnosis: Diagnosis | None
    plan: Plan | None
    changed_files: list[str]
    diff: str | None
    diff_sha256: str | None = Field(description="Of `diff`, exactly as it is served.")
    diff_truncated: bool
    diff_withheld: list[str]
    diff_applies: bool = Field(description="`diff` is the whole fix, with nothing masked.")
    choices: list[str] = Field(default_factory=list)
    not_fixed: str | None
    no_test: NoTestReason | None
    why_no_test: str | None = Field(description="`no_test`, in the fixer's own words.")
    hold_reasons: list[HoldReason]
    violations: list[BrokenRule]
    proof: RunProof | None
    repository_checks: RunChecks | None
    script: Script | None
    review: RunReview | None
    failing_test: str | None = Field(description="Without a fix: the diff of a test that fails.")
    unfinished_diff: str | None = Field(description="A proven attempt of a run that then stopped.")
    model: str | None
    usage: Usage
    unconfirmed_usage: Usage = Field(description="The most that unanswered calls may have used.")
    lineage_evidence: LineageEvidence | None
    held_workflows: HeldWorkflows | None
    ungated_workflows: list[UngatedJob] | None = Field(description="The jobs that it opened past.")


@dataclass(frozen=True, kw_only=True)
class StoredEvent(Event):
    """`chain` runs from the first cause to the last exception, and frames from the outermost."""

    time: Moment


class WhyNoRun(BaseModel):
    code: NoRunCode | BlockerCode | FailureCode
    message: str
    remedy: str
    retry_at: Moment | None
    run_id: Uuid | None


class IssueDetail(WhatWasTold, IssueSummary):
    latest_event: StoredEvent | None
    runs: list[RunSummary] = Field(description="The newest ten.")
    why_no_run: WhyNoRun | None = Field(description="Null when a run is about to start.")
