"""The workflow gate's verdict on several commits at once, less what the owner trusts."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from darner.policy.workflows.budget import TooMuch
from darner.policy.workflows.facts import Facts, Stage, unsafe_labelers
from darner.policy.workflows.outside_ci import outside_ci
from darner.policy.workflows.verdict import Verdict, check_workflows
from darner.publishing.handover import Trust
from darner.publishing.outcomes import HeldWorkflows, ReadAt, Skipped, UngatedJob
from darner.records.checks import ACTIONS, Checks
from darner.records.excerpts import some_of
from darner.records.holds import Hold, HoldCode
from darner.records.skips import SkipCode
from darner.records.tree import Tree

_MAX_JOBS_LISTED = 256


@dataclass(frozen=True)
class Gate:
    """`blind` says what darner could not read that no setting lets it open past."""

    read_at: tuple[ReadAt, ...]
    jobs: tuple[UngatedJob, ...]
    blind: str = ""

    @property
    def held_workflows(self) -> HeldWorkflows | None:
        """None unless every job is listed, since an owner could then not read them all."""
        if self.blind or len(self.jobs) > _MAX_JOBS_LISTED or not all(j.job for j in self.jobs):
            return None
        read = [*map(vars, self.read_at), *map(vars, self.jobs)]
        return HeldWorkflows(
            self.read_at, self.jobs, hashlib.sha256(str(read).encode()).hexdigest()
        )

    @property
    def named(self) -> str:
        names = (f"{job.path}:{job.job or '(unreadable)'}" for job in self.jobs)
        return some_of(list(dict.fromkeys(names)))

    @property
    def hold(self) -> Hold | None:
        paths = tuple(dict.fromkeys(job.path for job in self.jobs))
        question = f"Gate or trust {self.named}."
        return Hold(HoldCode.UNGATED_WORKFLOWS, paths, question) if paths else None

    def refusal(self, trust: Trust) -> Skipped | None:
        """None when the fix may be pushed, be it past the jobs."""
        held = self.held_workflows
        allowed = trust.allow_ungated_workflows and not self.blind
        if not self.jobs or allowed or (held and held.jobs_sha256 == trust.jobs_read):
            return None
        code = SkipCode.UNGATED_WORKFLOWS
        return Skipped(code, f"Held by {self.named}. {self.blind}".strip(), code.remedy, held)


def judge_workflows(trees: Mapping[ReadAt, Tree], stage: Stage, facts: Facts, trust: Trust) -> Gate:
    """The production branch comes first in `trees`."""
    distinct: dict[str, tuple[str, Tree]] = {}
    for place, tree in trees.items():
        distinct.setdefault(tree.id, (place.source, tree))
    every = [tree for _, tree in distinct.values()]
    jobs: dict[object, UngatedJob] = {}
    blind = ""
    for source, tree in distinct.values():
        verdict = check_workflows(tree, stage, facts, every)
        blind = blind or _blind_spot(verdict, trust)
        for job in _untrusted(verdict, source, trust):
            jobs.setdefault((job.path, job.job, job.trigger, job.sha256), job)
    return Gate(tuple(trees), tuple(jobs.values()), blind)


def outside_hold(trees: Iterable[Tree], checks: Checks, trust: Trust) -> Hold | None:
    """`checks` are those on the production branch's tip."""
    trusted = {name.lower() for name in trust.trusted_ci}
    files = {
        entry: service
        for tree in trees
        for entry, service in outside_ci(tree).items()
        if service.lower() not in trusted
    }
    reporters = {
        check.reporter or f"whatever reports {check.name}"
        for check in checks.found
        if not check.is_among(trusted)
    }
    services = [*dict.fromkeys(files.values()), *sorted(reporters - {ACTIONS})]
    if not checks.whole:
        services.append("a service whose checks darner could not read")
    question = f"CI may also run on {some_of(services)}."
    return Hold(HoldCode.CI_OUTSIDE_ACTIONS, tuple(files), question) if services else None


def _untrusted(verdict: Verdict, source: str, trust: Trust) -> Iterator[UngatedJob]:
    for job in verdict.jobs:
        if job.sha256 not in trust.trusted_jobs:
            for trigger in job.reasons_by_trigger:
                yield UngatedJob(source, job.path, job.job, trigger, job.sha256)
    for path in verdict.unreadable:
        yield UngatedJob(source, path)


def _blind_spot(verdict: Verdict, trust: Trust) -> str:
    if any(isinstance(error, TooMuch) for error in verdict.unreadable.values()):
        return "The workflows are too many or too large to check."
    untrusted = (job for job in verdict.jobs if job.sha256 not in trust.trusted_jobs)
    if any(reason.detail in unsafe_labelers(None) for job in untrusted for reason in job.reasons):
        return "darner could not read the collaborators, so it can't tell who may add a label."
    return ""
