import pytest

from darner.policy.workflows.facts import Facts, Stage, unsafe_labelers
from darner.publishing.gate import judge_workflows, outside_hold
from darner.publishing.handover import Trust
from darner.publishing.outcomes import ReadAt
from darner.records.checks import ACTIONS, Check, Checks, CheckState
from tests.kit.workflows import GATE, MAIN, ON_LABEL, SECRET, job, tree_of, workflow

UNGATED = {MAIN: workflow(test=job(env=SECRET))}
GATED = {MAIN: workflow(ON_LABEL, test=job(env=SECRET, if_=GATE))}
ALLOW = Trust(allow_ungated_workflows=True)


def gate(*trees, roles=(), trusted=()):
    read = {ReadAt(f"branch-{n}", str(n)): tree_of(files) for n, files in enumerate(trees)}
    facts = Facts(labelers_without_write=unsafe_labelers(None if roles is None else dict(roles)))
    return judge_workflows(read, Stage.OPEN, facts, Trust(trusted_jobs=tuple(trusted)))


def test_a_job_on_any_commit_holds_and_is_listed_once():
    held = gate({}, UNGATED, UNGATED | {"NEWS": "."}).refusal(Trust()).held_workflows
    assert [(one.source, one.job) for one in held.jobs] == [("branch-1", "test")]
    assert gate(UNGATED).refusal(ALLOW) is None


def test_a_label_gates_only_while_everyone_who_can_add_it_may_write():
    assert gate(GATED, roles={"a": "write", "b": "read"}).jobs == ()
    triaged, unread = gate(GATED, roles={"a": "triage"}), gate(GATED, roles=None)
    assert triaged.refusal(Trust()) and not triaged.refusal(ALLOW)
    assert "collaborators" in unread.refusal(ALLOW).detail and unread.held_workflows is None
    assert gate({}, roles=None).refusal(Trust()) is None


def test_nobody_opens_past_what_darner_could_not_list():
    broken = gate({MAIN: "on: ["})
    assert broken.refusal(Trust()).held_workflows is None and not broken.refusal(ALLOW)
    huge = {f".github/workflows/{n}.yml": "#" * 900_000 for n in range(5)}
    assert "too large" in gate(huge).refusal(ALLOW).detail


@pytest.mark.parametrize("files", [UNGATED, GATED])
def test_trust_in_a_job_survives_a_commit_but_not_an_edit(files):
    roles = {"a": "triage"}
    trusted = [one.sha256 for one in gate(files, roles=roles).jobs]
    assert trusted and not gate(files | {"NEWS": "."}, files, roles=roles, trusted=trusted).jobs
    edited = {MAIN: files[MAIN] | {"env": SECRET}}
    assert gate(edited, roles=roles, trusted=trusted).jobs


@pytest.mark.parametrize(
    ("files", "reporter", "whole", "trusted", "holds"),
    [
        ({}, ACTIONS, True, (), False),
        ({}, ACTIONS, False, ("build",), True),
        ({}, "", True, (), True),
        ({}, "", True, ("Build",), False),
        ({}, "vercel", True, ("vercel",), False),
        ({}, "vercel", True, (), True),
        ({}, "github-actions", True, (), True),
        ({"vercel.json": "{}"}, ACTIONS, True, ("netlify",), True),
        ({"vercel.json": "{}"}, ACTIONS, True, ("vercel",), False),
    ],
)
def test_another_service_holds_ci_until_it_is_trusted(files, reporter, whole, trusted, holds):
    checks = Checks((Check("build", reporter, CheckState.PASSED),), whole)
    assert bool(outside_hold([tree_of(files)], checks, Trust(trusted_ci=trusted))) is holds
