"""The gate's verdict on one tree at one stage."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from darner.policy.files.documents import Unreadable
from darner.policy.workflows.advice import Advice, Holding, advise
from darner.policy.workflows.edits import Edit
from darner.policy.workflows.facts import Facts, Stage
from darner.policy.workflows.gates import Wait, gate_flaws, waits_on_a_fix, weakest
from darner.policy.workflows.label_adders import Adder, LabelAdders
from darner.policy.workflows.model import Job, Source, Workflow
from darner.policy.workflows.outside_ci import outside_ci
from darner.policy.workflows.privileges import MAX_REASONS, Privileges
from darner.policy.workflows.reading import Workflows
from darner.policy.workflows.reasons import Reason
from darner.policy.workflows.triggers import Trigger, is_fired
from darner.records.tree import Tree


@dataclass(frozen=True)
class HeldJob:
    """`sha256` covers all that the job's verdict read, and is the same at every stage."""

    path: str
    job: str
    line: int
    sha256: str
    reasons_by_trigger: Mapping[str, tuple[Reason, ...]]
    # The best comes first. Empty where no small edit is enough.
    advice: tuple[Advice, ...]

    @property
    def reasons(self) -> list[Reason]:
        return list(dict.fromkeys(r for some in self.reasons_by_trigger.values() for r in some))

    @property
    def mild_advice(self) -> Advice | None:
        """The best advice, if it is mild."""
        return self.advice[0] if self.advice and self.advice[0].is_mild else None


@dataclass(frozen=True)
class Verdict:
    jobs: tuple[HeldJob, ...]
    unreadable: Mapping[str, Unreadable]
    # Root entry to service. These keep darner from starting CI, and are no part of `held`.
    outside_ci: Mapping[str, str]
    workflow_count: int

    @property
    def held(self) -> bool:
        return bool(self.jobs or self.unreadable)

    @property
    def mildest_edits(self) -> list[Edit]:
        """The edits of each job's mild advice, which can be made together."""
        mild = (job.mild_advice for job in self.jobs)
        return sorted({edit for advice in mild if advice for edit in advice.edits})


def check_workflows(
    tree: Tree, stage: Stage, facts: Facts, other_trees: Sequence[Tree] = ()
) -> Verdict:
    """Judges the jobs of `tree`. Workflows of `other_trees` count only for the labels they add."""
    gate = _Gate(tree, stage, facts, other_trees)
    workflows = gate.workflows
    return Verdict(
        jobs=tuple(job for one in workflows.readable.values() for job in gate.held_jobs(one)),
        unreadable=workflows.unreadable,
        outside_ci=outside_ci(tree),
        workflow_count=len(workflows.readable) + len(workflows.unreadable),
    )


class _Gate:
    def __init__(self, tree: Tree, stage: Stage, facts: Facts, others: Sequence[Tree]) -> None:
        self.workflows = Workflows(tree, facts.forge)
        self._others = [Workflows(other, facts.forge) for other in others if other.id != tree.id]
        self._stage = stage
        self._facts = facts
        self._privileges = Privileges(facts)
        self._adders_by_label: dict[str, list[Adder]] = {}

    def held_jobs(self, workflow: Workflow) -> Iterator[HeldJob]:
        fired = [t for t in workflow.triggers if is_fired(t, self._stage, self._facts)]
        waits = {trigger: waits_on_a_fix(workflow, trigger, self._facts) for trigger in fired}
        for job in workflow.jobs:
            privileges = {
                trigger: found
                for trigger in fired
                if not self._is_gated(waits[trigger][job])
                and (found := self._privileges.under(trigger, job))
            }
            if privileges:
                yield self._held(job, privileges, {t: waits[t][job] for t in privileges})

    def _is_gated(self, wait: Wait) -> bool:
        return wait.forever or any(not self._adders(label) for label in wait.labels)

    def _held(
        self, job: Job, privileges: dict[Trigger, list[Reason]], waits: dict[Trigger, Wait]
    ) -> HeldJob:
        reasons = {
            trigger.name: _distinct([*found, *self._why_ungated(job, trigger, waits[trigger])])
            for trigger, found in privileges.items()
        }
        holding = Holding(
            job=job,
            triggers=list(privileges),
            privileges=_distinct(reason for found in privileges.values() for reason in found),
            is_whole=all(len(found) < MAX_REASONS for found in privileges.values()),
            labels=weakest(waits.values()).labels,
            adders_of=self._adders,
            stage=self._stage,
            facts=self._facts,
        )
        source = job.workflow.source
        return HeldJob(source.path, job.name, job.line, self._digest(job), reasons, advise(holding))

    def _why_ungated(self, job: Job, trigger: Trigger, wait: Wait) -> Iterable[Reason]:
        if wait.labels:
            return [adder.reason for adder in self._adders(min(wait.labels))]
        return gate_flaws(job, trigger, self._facts)

    def _adders(self, label: str) -> list[Adder]:
        if label not in self._adders_by_label:
            here, *elsewhere = self._label_adders
            # No edit to this tree takes a credential from another one.
            foreign = (replace(a, credentials=()) for other in elsewhere for a in other.of(label))
            self._adders_by_label[label] = list(islice(chain(here.of(label), foreign), MAX_REASONS))
        return self._adders_by_label[label]

    @cached_property
    def _label_adders(self) -> list[LabelAdders]:
        everywhere = (self.workflows, *self._others)
        return [LabelAdders(one, self._facts, self._privileges) for one in everywhere]

    def _digest(self, job: Job) -> str:
        """Where a workflow may have a gate, the verdict also read all that could add its label."""
        jobs = (job, *job.called)
        paths = {one.workflow.source.path for one in jobs}
        paths |= {self.workflows.action_file(s) or "" for j in jobs for s in j.steps if s.is_local}
        read = [job.workflow.source.path, job.name, self._facts, _digests(self.workflows, paths)]
        return _hash([*read, self._digest_of_everything if job.workflow.may_have_gate else ""])

    @cached_property
    def _digest_of_everything(self) -> str:
        """Another tree with the same workflows changes nothing, so a commit voids no trust."""
        everywhere = (self.workflows, *self._others)
        return _hash(sorted({_hash(_digests(one, one.sources)) for one in everywhere}))


def _digests(workflows: Workflows, paths: Iterable[str]) -> list[tuple[str, str]]:
    sources = ((path, workflows.sources.get(path)) for path in sorted(paths))
    return [(path, s.digest if isinstance(s, Source) else str(s)) for path, s in sources]


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _distinct(reasons: Iterable[Reason]) -> tuple[Reason, ...]:
    return tuple(dict.fromkeys(reasons))
