"""Which label a job waits for, through its own condition or the jobs that it needs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import reduce
from graphlib import CycleError, TopologicalSorter

from darner.policy.workflows.conditions import ACTION, EVENT_NAME, HEAD_REF, LABEL, SENDER
from darner.policy.workflows.evaluation import Known, StartingWith
from darner.policy.workflows.expressions import as_number
from darner.policy.workflows.facts import Facts
from darner.policy.workflows.model import Job, Workflow
from darner.policy.workflows.reasons import GateFlaw, Reason
from darner.policy.workflows.triggers import Trait, Trigger


@dataclass(frozen=True)
class Wait:
    """A job runs only after a person adds each of these labels, or it never runs."""

    labels: frozenset[str] = frozenset()
    forever: bool = False

    def is_behind(self, label: str) -> bool:
        return self.forever or label in self.labels


NO_WAIT = Wait()
NEVER_RUNS = Wait(forever=True)


def weakest(waits: Iterable[Wait]) -> Wait:
    """What is sure of a job that has several ways to start."""
    labels = [wait.labels for wait in waits if not wait.forever]
    return Wait(reduce(frozenset.intersection, labels)) if labels else NEVER_RUNS


def waits_on_a_fix(workflow: Workflow, trigger: Trigger, facts: Facts) -> dict[Job, Wait]:
    views = [_waits(workflow, trigger, known, facts) for known in _events_of_a_fix(trigger, facts)]
    waits = {job: weakest(view[job] for view in views) for job in workflow.jobs}
    if trigger.is_pull_request or trigger.has(Trait.CARRIES_NO_LABEL):
        return waits
    # Any other event may name a label, such as one just created, that approves no fix.
    return {job: NO_WAIT if wait.labels else wait for job, wait in waits.items()}


def waits_anywhere(workflow: Workflow, facts: Facts) -> dict[Job, Wait]:
    """What each job waits for on any branch, under all of its workflow's triggers."""
    ways: dict[Job, list[Wait]] = {job: [] for job in workflow.jobs}
    for trigger in workflow.triggers:
        for job, wait in _waits(workflow, trigger, any_event(trigger), facts).items():
            ways[job].append(wait if trigger.is_pull_request or wait.forever else NO_WAIT)
    return {job: weakest(waits) for job, waits in ways.items()}


def any_event(trigger: Trigger) -> Known:
    """A called workflow sees its caller's event."""
    return {} if trigger.name == "workflow_call" else {EVENT_NAME: trigger.name}


def _events_of_a_fix(trigger: Trigger, facts: Facts) -> list[Known]:
    known = any_event(trigger)
    if trigger.is_pull_request:
        return [{**known, HEAD_REF: StartingWith(prefix)} for prefix in facts.fix_prefixes]
    return [known]


def _waits(workflow: Workflow, trigger: Trigger, known: Known, facts: Facts) -> dict[Job, Wait]:
    by_name: dict[str, list[Wait]] = {}
    waits = {}
    for job in _needed_first(workflow):
        parts = [_own_wait(job, trigger, known, facts)]
        for need in job.needs:
            inherited = weakest(by_name.get(need, [NO_WAIT]))
            if inherited != NO_WAIT and job.condition.is_skipped_with(need, known):
                parts.append(inherited)
        labels = frozenset().union(*(part.labels for part in parts))
        waits[job] = NEVER_RUNS if NEVER_RUNS in parts else Wait(labels)
        by_name.setdefault(job.name.lower(), []).append(waits[job])
    return waits


def _needed_first(workflow: Workflow) -> list[Job]:
    if not any(job.needs for job in workflow.jobs):
        return workflow.jobs
    graph = TopologicalSorter({job.name.lower(): job.needs for job in workflow.jobs})
    try:
        rank = {name: place for place, name in enumerate(graph.static_order())}
    except CycleError:
        return workflow.jobs
    return sorted(workflow.jobs, key=lambda job: rank[job.name.lower()])


def _own_wait(job: Job, trigger: Trigger, known: Known, facts: Facts) -> Wait:
    if job.condition.rules_out(known):
        return NEVER_RUNS
    if not job.condition.mentions_labels or runs_on_unlabeled(job, trigger, known):
        return NO_WAIT
    return Wait(frozenset(label for label in _named(job, known) if can_be_gate(label, facts)))


def _named(job: Job, known: Known) -> frozenset[str]:
    """The labels that the condition requires together with a person as the sender."""
    by_person = "user" in job.condition.requires(SENDER, known)
    return job.condition.requires(LABEL, known) if by_person else frozenset()


def can_be_gate(label: str, facts: Facts) -> bool:
    return not zero_label(label) and not own_label(label, facts)


def unread_condition(job: Job) -> bool:
    return bool(job.condition.flaw)


def incomplete_gate(job: Job, known: Known) -> bool:
    return job.condition.mentions_labels and not _named(job, known)


def runs_on_unlabeled(job: Job, trigger: Trigger, known: Known) -> bool:
    return "unlabeled" in trigger.types and "labeled" not in job.condition.requires(ACTION, known)


def zero_label(label: str) -> bool:
    return as_number(label) == 0


def own_label(label: str, facts: Facts) -> bool:
    return any(fnmatchcase(label, pattern) for pattern in facts.own_labels)


def gate_flaws(job: Job, trigger: Trigger, facts: Facts) -> Iterator[Reason]:
    """Why the condition of a job that waits for no label is not a gate, if it looks like one."""
    site = job.site("if")
    if unread_condition(job):
        yield Reason.at(site, GateFlaw.UNREAD_CONDITION, job.condition.flaw)
        return
    for known in _events_of_a_fix(trigger, facts) if trigger.is_pull_request else ():
        if incomplete_gate(job, known):
            yield Reason.at(site, GateFlaw.INCOMPLETE_GATE)
        for label in sorted(_named(job, known)):
            if runs_on_unlabeled(job, trigger, known):
                yield Reason.at(site, GateFlaw.RUNS_ON_UNLABELED, label)
            if zero_label(label):
                yield Reason.at(site, GateFlaw.ZERO_LABEL, label)
            if own_label(label, facts):
                yield Reason.at(site, GateFlaw.OWN_LABEL, label)
