"""What may add a label without a person, which makes a gate on that label no gate."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from darner.policy.workflows.facts import Facts
from darner.policy.workflows.gates import NO_WAIT, Wait, waits_anywhere, weakest
from darner.policy.workflows.label_scripts import Added, labels_added_by
from darner.policy.workflows.model import Job, Kind, Source, Step
from darner.policy.workflows.privileges import (
    Privileges,
    broken_call,
    doubtful_code,
    foreign_workflow,
)
from darner.policy.workflows.reading import Workflows, labeler_paths
from darner.policy.workflows.reasons import LabelRisk, Privilege, Reason
from darner.policy.workflows.triggers import Trait

_HANDED_ON = (Privilege.READS_SECRET, Privilege.PASSES_SECRETS)


@dataclass(frozen=True)
class Adder:
    """Something that may add any label but those that its job waits for."""

    reason: Reason
    job: Job | None = None
    wait: Wait = NO_WAIT
    # Where there are some, taking them all away ends the risk.
    credentials: tuple[Reason, ...] = ()


class LabelAdders:
    def __init__(self, workflows: Workflows, facts: Facts, privileges: Privileges) -> None:
        self._named: dict[str, dict[Reason, None]] = defaultdict(dict)
        self._of_any_label = [
            Adder(reason) for reason in (*labeler_without_write(facts), *_unparsed(workflows))
        ]
        waits, handed = _through_calls(workflows, facts, privileges)
        for job in workflows.jobs:
            for label, reason in adds_label(job, workflows):
                self._named[label][reason] = None
            always = (*computes_label(job), *broken_action(job), *unread_workflow(job))
            self._of_any_label += [Adder(reason, job, waits[job]) for reason in always]
            if credentials := (*privileges.credentials(job), *handed[job]):
                self._of_any_label += [
                    Adder(reason, job, waits[job], credentials)
                    for reason in (
                        *uncertain_labeler(job, workflows),
                        *code_with_credential(job, facts, credentials[0]),
                    )
                ]

    def of(self, label: str) -> Iterator[Adder]:
        yield from map(Adder, self._named.get(label.strip(), ()))
        yield from (adder for adder in self._of_any_label if not adder.wait.is_behind(label))


def _through_calls(
    workflows: Workflows, facts: Facts, privileges: Privileges
) -> tuple[dict[Job, Wait], dict[Job, list[Reason]]]:
    """What each job waits for, and the secrets that its callers hand it."""
    ways: dict[Job, list[Wait]] = defaultdict(list)
    handed: dict[Job, list[Reason]] = defaultdict(list)
    for workflow in workflows.readable.values():
        waits = {} if workflow.is_only_called else waits_anywhere(workflow, facts)
        for job, wait in waits.items():
            for started in (job, *job.called):
                ways[started].append(wait)
    for job in workflows.jobs:
        if job.called:
            secrets = [r for r in privileges.credentials(job) if r.code in _HANDED_ON]
            for called in job.called:
                handed[called] += secrets[:1]
    return {job: weakest(ways[job]) for job in workflows.jobs}, handed


def adds_label(job: Job, workflows: Workflows) -> Iterator[tuple[str, Reason]]:
    """A label named as added counts whatever its job holds or waits for."""
    for step in job.steps:
        for label in _script_of(step).labels:
            yield label, Reason.at(step.site, LabelRisk.ADDS_LABEL, _in(job, label))
        for path in labeler_paths(step):
            if isinstance(source := workflows.sources.get(path), Source):
                for label in source.root:
                    reason = Reason(LabelRisk.ADDS_LABEL, path, source.root.line_of(label), label)
                    yield label.strip().casefold(), reason


def computes_label(job: Job) -> Iterator[Reason]:
    for step in job.steps:
        if how := _script_of(step).untold:
            yield Reason.at(step.site, LabelRisk.COMPUTES_LABEL, _in(job, how))


def broken_action(job: Job) -> Iterator[Reason]:
    for step in job.steps:
        if step.kind is Kind.BROKEN:
            yield Reason.at(step.site, LabelRisk.BROKEN_ACTION, _in(job, step.uses))


def unread_workflow(job: Job) -> Iterator[Reason]:
    if any(foreign_workflow(job)) or any(broken_call(job)):
        yield Reason.at(job.site("uses"), LabelRisk.UNREAD_WORKFLOW, _in(job, job.uses))


def uncertain_labeler(job: Job, workflows: Workflows) -> Iterator[Reason]:
    """A pull request may change a file outside .github/."""
    for step in job.steps:
        if step.kind is Kind.LABELER:
            path, *more = labeler_paths(step)
            is_read = isinstance(workflows.sources.get(path), Source)
            if more or not is_read or not path.startswith(".github/") or "${{" in path:
                yield Reason.at(step.site, LabelRisk.UNCERTAIN_LABELER, _in(job, path))


def code_with_credential(job: Job, facts: Facts, credential: Reason) -> Iterator[Reason]:
    """The first such step of a job stands for them all. A fix may rewrite any local action."""
    on_default = all(t.has(Trait.CHECKS_OUT_DEFAULT_BRANCH) for t in job.workflow.triggers)
    for step in job.steps:
        runs_anything = step.kind in (Kind.RUN, Kind.UNREAD, Kind.COMPOSITE)
        if runs_anything or doubtful_code(step, facts, on_default_branch=on_default):
            held = f"{credential.code} at {credential.path}:{credential.line}"
            yield Reason.at(step.site, LabelRisk.CODE_WITH_CREDENTIAL, _in(job, held))
            return


def labeler_without_write(facts: Facts) -> Iterator[Reason]:
    for name in facts.labelers_without_write:
        yield Reason(LabelRisk.LABELER_WITHOUT_WRITE, "", 0, name)


def _unparsed(workflows: Workflows) -> Iterator[Reason]:
    for path, error in workflows.unreadable.items():
        yield Reason(LabelRisk.UNREAD_WORKFLOW, path, error.line, f"it {error.reason}")


def _script_of(step: Step) -> Added:
    scripts = step.inputs("script") if step.action == "actions/github-script" else []
    return labels_added_by("\n".join(map(str, [step.table.get("run", ""), *scripts])))


def _in(job: Job, what: str) -> str:
    return f"{what}, in job {job.name}"
