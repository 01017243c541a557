"""The edits that clear a job's hold. Each piece of advice does so on its own."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from darner.policy.files.documents import Table
from darner.policy.workflows.conditions import ACTION, LABEL, SENDER, read_condition
from darner.policy.workflows.edits import Edit, Uneditable, set_inside, set_value
from darner.policy.workflows.expressions import Operation
from darner.policy.workflows.facts import Facts, Stage
from darner.policy.workflows.gates import any_event, can_be_gate
from darner.policy.workflows.label_adders import Adder
from darner.policy.workflows.model import Job, Site, Workflow
from darner.policy.workflows.privileges import MAX_REASONS
from darner.policy.workflows.reasons import Privilege, Reason
from darner.policy.workflows.removals import remove_all
from darner.policy.workflows.triggers import Trigger, pushed_prefixes
from darner.records.codes import Code

SUGGESTED_LABEL = "safe to test"
_DEFAULT_TYPES = ["opened", "synchronize", "reopened"]


class AdviceCode(Code):
    """In order of preference. The message says what to do, and the remedy what it costs."""

    COMPLETE_GATE = (
        "complete_gate",
        "Complete the job's label gate.",
        "The job runs only when a person adds the label.",
    )
    DROP_PRIVILEGES = (
        "drop_privileges",
        "Take the privileges away.",
        "The job still runs on fixes. Check that it needs none of them.",
    )
    PROTECT_LABEL = (
        "protect_label",
        "Take the credentials from the jobs that may add the label.",
        "Check that those jobs write nothing.",
    )
    SKIP_FIXES = (
        "skip_fixes",
        "Keep the job off darner's branches.",
        "It checks no fix from then on, and runs as before for everyone else.",
    )
    ADD_GATE = (
        "add_gate",
        "Gate the job on a label.",
        "On every pull request, the job runs only when a person adds the label.",
    )
    DROP_WRITE_ACCESS = (
        "drop_write_access",
        "Take the privileges away, write access included.",
        "A step that writes will fail.",
    )
    STOP_ON_TRIGGER = (
        "stop_on_trigger",
        "Stop the job on this trigger, which no label can gate.",
        "It stops there for everyone.",
    )


@dataclass(frozen=True)
class Advice:
    code: AdviceCode
    edits: tuple[Edit, ...]

    @property
    def is_mild(self) -> bool:
        """Whether the job goes on doing, for other people, what it was written to do."""
        harsh = (AdviceCode.ADD_GATE, AdviceCode.DROP_WRITE_ACCESS, AdviceCode.STOP_ON_TRIGGER)
        return self.code not in harsh


@dataclass(frozen=True)
class Holding:
    """A job that holds a fix under these triggers, and what advice must know about it."""

    job: Job
    triggers: Sequence[Trigger]
    privileges: Sequence[Reason]
    # False where there were too many privileges to list.
    is_whole: bool
    # The labels that gate the job under all those triggers, and that something else may add.
    labels: frozenset[str]
    adders_of: Callable[[str], Sequence[Adder]]
    stage: Stage
    facts: Facts


def advise(holding: Holding) -> tuple[Advice, ...]:
    options = []
    for option in (gate_on_label, drop_privileges, protect_label, keep_off_fixes):
        with suppress(Uneditable):
            code, edits = option(holding)
            options.append(Advice(code, tuple(sorted(set(edits)))))
    return tuple(sorted(options, key=lambda advice: list(AdviceCode).index(advice.code)))


def drop_privileges(holding: Holding) -> tuple[AdviceCode, list[Edit]]:
    if not (holding.is_whole and holding.job.workflow.on_github):
        raise Uneditable
    found = {reason.code for reason in holding.privileges}
    # A job that hands its default token to a step probably writes with it.
    writes = (
        Privilege.WRITE_TOKEN in found or {Privilege.DEFAULT_TOKEN, Privilege.READS_SECRET} <= found
    )
    code = AdviceCode.DROP_WRITE_ACCESS if writes else AdviceCode.DROP_PRIVILEGES
    return code, remove_all(holding.privileges)


def protect_label(holding: Holding) -> tuple[AdviceCode, list[Edit]]:
    """Offered where the other jobs never asked for the token that they hold."""
    adders = _adders(holding, min(holding.labels)) if holding.labels else []
    if not adders or not all(adder.credentials for adder in adders):
        raise Uneditable
    credentials = [reason for adder in adders for reason in adder.credentials]
    if any(reason.code is not Privilege.DEFAULT_TOKEN for reason in credentials):
        raise Uneditable
    return AdviceCode.PROTECT_LABEL, remove_all(credentials)


def keep_off_fixes(holding: Holding) -> tuple[AdviceCode, list[Edit]]:
    job, facts = holding.job, holding.facts
    code, terms, edits = AdviceCode.SKIP_FIXES, [], []
    for trigger in holding.triggers:
        if trigger.is_pull_request:
            terms += [f"!startsWith(github.head_ref, {_quoted(p)})" for p in facts.fix_prefixes]
        elif trigger.name == "push":
            patterns = [f"{p}**" for p in pushed_prefixes(trigger, holding.stage, facts)]
            edits += _set_filters(job.workflow, {trigger: _leaving_out(trigger, patterns)})
        else:
            code = AdviceCode.STOP_ON_TRIGGER
            terms.append(f"github.event_name != {_quoted(trigger.name)}")
    return code, [*edits, *_require(job, terms)]


def gate_on_label(holding: Holding) -> tuple[AdviceCode, list[Edit]]:
    """Offered where the job's own steps are all that could add the label."""
    job = holding.job
    condition = read_condition(_readable_source(job))
    required = sorted(condition.requires(LABEL, {}))
    label = [*required, *condition.labels_named, SUGGESTED_LABEL][0]
    live = [t for t in job.workflow.triggers if not condition.rules_out(any_event(t))]
    pulls = [trigger for trigger in live if trigger.is_pull_request]
    # Only GitHub says what kind of account sent an event.
    if not (job.workflow.on_github and pulls and can_be_gate(label, holding.facts)):
        raise Uneditable
    # A new gate would stop the job on its other triggers, and for those who call its workflow.
    if (pulls != live and not required) or any(t.name == "workflow_call" for t in live):
        raise Uneditable
    if any(adder.job is not job for adder in _adders(holding, label)):
        raise Uneditable

    wanted: dict[tuple[str, ...], str] = {LABEL: label, SENDER: "User"}
    if any("unlabeled" in trigger.types for trigger in pulls):
        wanted[ACTION] = "labeled"
    terms = [
        f"{'.'.join(name)} == {_quoted(value)}"
        for name, value in wanted.items()
        if value.lower() not in condition.requires(name, {})
    ]
    terms += [f"github.event_name != {_quoted(t.name)}" for t in live if t not in pulls]
    unheard = {
        trigger: {"types": [*(trigger.types or _DEFAULT_TYPES), "labeled"]}
        for trigger in pulls
        if "labeled" not in trigger.types
    }
    code = AdviceCode.COMPLETE_GATE if required and not unheard else AdviceCode.ADD_GATE
    rewritten = _require(job, terms) or [set_value(job.site("if"), _wrapped(condition.source))]
    return code, [*rewritten, *_set_filters(job.workflow, unheard)]


def _adders(holding: Holding, label: str) -> Sequence[Adder]:
    if len(adders := holding.adders_of(label)) >= MAX_REASONS:
        raise Uneditable
    return adders


def _leaving_out(push: Trigger, patterns: list[str]) -> dict[str, list[str]]:
    if wanted := push.filters.get("branches"):
        return {"branches": [*wanted, *(f"!{pattern}" for pattern in patterns)]}
    ignored = {"branches-ignore": [*push.filters.get("branches-ignore", []), *patterns]}
    # With a branch filter alone, tags would no longer start the workflow.
    return ignored if push.filters else {**ignored, "tags": ["**"]}


def _set_filters(workflow: Workflow, changes: dict[Trigger, dict[str, list[str]]]) -> list[Edit]:
    on = workflow.site("on")
    if isinstance(on.value, Table):
        return [
            edit
            for trigger, filters in changes.items()
            for edit in set_inside(Site(on.source, on.value, trigger.name), dict(filters))
        ]
    return [set_value(on, {t.name: changes.get(t) for t in workflow.triggers})] if changes else []


def _require(job: Job, terms: list[str]) -> list[Edit]:
    """Joins these terms to the job's condition."""
    if not terms:
        return []
    old = read_condition(_readable_source(job))
    is_choice = isinstance(old.expression, Operation) and old.expression.operator == "||"
    kept = [f"({old.source})" if is_choice else old.source] if old.source else []
    source = " && ".join([*kept, *dict.fromkeys(terms)])
    if read_condition(_wrapped(source)).flaw:
        raise Uneditable
    return [set_value(job.site("if"), _wrapped(source))]


def _readable_source(job: Job) -> str:
    """The condition on one line, without the space around its `${{ }}` that makes it a string."""
    condition = read_condition(job.condition.source.strip())
    if condition.flaw:
        raise Uneditable
    return re.sub(r"('[^']*')|\s+", lambda found: found[1] or " ", condition.source)


def _wrapped(source: str) -> str:
    """YAML gives a meaning of its own to a `!` or a quote at the start."""
    return source if source[:1].isalpha() else "${{ " + source + " }}"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
