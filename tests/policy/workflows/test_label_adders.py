import pytest

from darner.policy.workflows.facts import Facts, Stage, unsafe_labelers
from darner.policy.workflows.verdict import check_workflows
from tests.kit.workflows import (
    ABSENT,
    ACTION,
    CALLED,
    GATE,
    LOCAL,
    MAIN,
    NOT_A_FIX,
    ON_LABEL,
    OTHER,
    SECRET,
    call,
    codes,
    composite,
    job,
    judge,
    tree_of,
    uses,
    workflow,
)

GATED = workflow(ON_LABEL, gated=job(if_=GATE, env=SECRET))
WRITE = {"pull-requests": "write"}
CONFIG = ".github/labeler.yml"
FOREIGN = "a/b/.github/workflows/c.yml@v1"
CREDENTIAL = {"code_with_credential"}


def risks(other_job, files=None, on="schedule", top=None, **facts):
    """What keeps GATED's label from being a gate, when another workflow has this job."""
    verdict = judge(GATED, {OTHER: workflow(on, top, other=other_job), **(files or {})}, **facts)
    reasons = [reason for held in verdict.jobs if held.job == "gated" for reason in held.reasons]
    return {reason.code for reason in reasons} - {"reads_secret"}


@pytest.mark.parametrize(
    ("changes", "is_credential"),
    [
        ({}, False),
        ({"permissions": {}}, False),
        ({"env": {"A": "${{ secrets.GITHUB_TOKEN }}"}}, False),
        ({"env": {"A": "${{ secrets.github_token }}"}}, True),
        ({"env": {"A": "${{ secrets['GITHUB_TOKEN'] }}"}}, True),
        ({"env": {"A": "${{ secrets.GITHUB_TOKEN || secrets.B }}"}}, True),
        ({"env": {"A": "${{ secrets.GITHUB_TOKEN_2 }}"}}, True),
        ({"services": {"db": {"env": SECRET}}}, True),
        ({"permissions": {"id-token": "write"}}, True),
        ({"permissions": "write-all"}, True),
        ({"permissions": ABSENT}, True),
        ({"runs_on": "self-hosted"}, True),
    ],
)
def test_a_run_step_counts_when_its_job_holds_a_credential(changes, is_credential):
    assert risks(job(**changes)) == (CREDENTIAL if is_credential else set())


def test_a_secret_in_the_workflows_env_is_a_credential():
    assert risks(job(), top={"env": SECRET}) == CREDENTIAL


@pytest.mark.parametrize(
    ("step", "counts"),
    [
        *((uses(f"actions/{name}@v4"), False) for name in ("checkout", "cache", "setup-go")),
        *((uses(f"actions/{name}-artifact@v4"), False) for name in ("upload", "download")),
        (uses("actions/labeler@v5"), False),
        (uses("actions/labeler"), True),
        (uses("actions/labeler@refs/Pull/1/head"), True),
        (uses("actions/setup-go@%76"), True),
        (uses("actions/github-script@v7", script="1"), True),
        (uses("other/action@v1"), True),
        (uses(LOCAL), True),
        (uses("actions/checkout@v4", ref="${{ github.head_ref }}"), True),
        (uses("actions/checkout@v4", repository="a/b"), True),
    ],
    ids=str,
)
def test_which_actions_may_add_any_label(step, counts):
    files = {ACTION: composite(), CONFIG: {"docs": []}}
    assert risks(job(step, permissions=WRITE), files) == (CREDENTIAL if counts else set())
    assert not risks(job(step), files)


@pytest.mark.parametrize(
    ("on", "counts"),
    [
        (["pull_request_target", "issues", "issue_comment", "schedule", "workflow_run"], False),
        *((["schedule", name], True) for name in ("push", "pull_request", "workflow_dispatch")),
    ],
)
def test_a_checkout_with_no_ref_counts_by_its_workflows_triggers(on, counts):
    assert bool(risks(job(uses("actions/checkout@v4"), permissions=WRITE), on=on)) is counts


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"run": "gh pr edit --add-label stale"}, set()),
        ({"run": "gh pr edit --add-label stale,APPROVED"}, {"adds_label"}),
        (
            uses("actions/github-script@v7", Script="addLabels({labels: ['approved']})"),
            {"adds_label"},
        ),
        ({"run": 'gh pr edit --add-label "$A"'}, {"computes_label"}),
        (uses("actions/github-script@v7", script="setLabels({labels: ['a']})"), {"computes_label"}),
        (uses("./missing"), {"broken_action"}),
        (uses("./broken"), {"broken_action"}),
    ],
)
def test_some_steps_count_whatever_the_credentials_even_in_a_composite_action(step, expected):
    files = {ACTION: composite(step), "broken/action.yml": "runs: ["}
    assert risks(job(step), files) == expected
    assert risks(job(uses(LOCAL)), files) == expected


@pytest.mark.parametrize(
    "inputs",
    [
        {"configuration_path": "ci/labels.yml"},
        {"configuration_path": ".github/../ci/labels.yml"},
        {"configuration_path": ".github/${{ a }}.yml"},
        {"configuration_path": ".github/missing.yml"},
        {"configuration_path": [CONFIG]},
        {"configuration_path": CONFIG, "Configuration_Path": CONFIG},
    ],
)
def test_a_labeler_with_an_uncertain_configuration_counts_with_a_credential(inputs):
    files = {path: {"docs": []} for path in (CONFIG, "ci/labels.yml", ".github/${{ a }}.yml")}
    step = uses("actions/labeler@v5", **inputs)
    assert risks(job(step, permissions=WRITE), files) == {"uncertain_labeler"}
    assert not risks(job(step), files)


def test_a_label_in_the_labelers_own_configuration_is_no_gate():
    files = {CONFIG: {"docs": []}, ".github/more.yml": {"Approved": []}}
    assert not risks(job(uses("actions/labeler@v5")), files)
    step = uses("actions/labeler@v5", configuration_path="./.github/more.yml")
    assert risks(job(step), files) == {"adds_label"}


@pytest.mark.parametrize(
    ("on", "condition", "counts"),
    [
        (["pull_request", "pull_request_target"], GATE, False),
        (["pull_request", "issues"], f"{GATE} && github.event_name == 'pull_request'", False),
        (["pull_request", "issues"], GATE, True),
        (["pull_request", "schedule"], GATE, True),
        ({"pull_request": {"types": ["labeled", "unlabeled"]}}, GATE, True),
        ("pull_request", GATE.replace("approved", "preview"), True),
        ("pull_request", f"{NOT_A_FIX} || ({GATE})", True),
    ],
)
def test_a_job_behind_the_same_label_does_not_count_against_it(on, condition, counts):
    other = job({"run": "gh pr edit --add-label $A"}, if_=condition, env=SECRET)
    assert risks(other, on=on) == ({"computes_label", *CREDENTIAL} if counts else set())


def test_a_label_named_as_added_is_no_gate_even_behind_itself():
    other = job({"run": "gh pr edit --add-label approved"}, if_=GATE)
    assert risks(other, on=ON_LABEL) == {"adds_label"}


@pytest.mark.parametrize(
    ("caller", "called", "counts"),
    [
        (call(), job(), False),
        (call(permissions={"id-token": "write"}), job(), False),
        (call(), job(permissions=ABSENT), True),
        (call(secrets="inherit"), job(), True),
        (call(with_=SECRET), job(), True),
        (call(), job(uses("actions/checkout@v4"), permissions=WRITE), True),
    ],
)
def test_a_called_job_has_its_own_token_and_its_callers_secrets(caller, called, counts):
    assert bool(risks(caller, {CALLED: workflow("workflow_call", inner=called)})) is counts


def test_a_called_workflow_is_behind_a_label_only_if_every_way_to_start_it_is():
    def held(on="workflow_call", **jobs):
        files = {
            CALLED: workflow("workflow_call", middle=call(OTHER, secrets="inherit")),
            OTHER: workflow(on, inner=job(env=SECRET)),
        }
        return judge(workflow({"pull_request": None}, a=call(if_=GATE), **jobs), files, "ci")

    assert not held().held
    assert codes(held(b=call(OTHER, if_=NOT_A_FIX))) > CREDENTIAL
    assert codes(held(on=["workflow_call", "workflow_dispatch"])) > CREDENTIAL


def test_another_repositorys_workflow_counts_against_every_label_but_its_callers():
    assert risks(call(uses=FOREIGN)) == {"unread_workflow"}
    assert not risks(call(uses=FOREIGN, if_=GATE), on=ON_LABEL)


def test_a_workflow_that_does_not_parse_may_add_any_label():
    assert risks(job(), {CALLED: "on: ["}) == {"unread_workflow"}


@pytest.mark.parametrize("roles", [{"a": "triage"}, {"a": "release-crew"}, {"a": None}, None])
def test_a_collaborator_who_may_label_without_write_access_undoes_every_gate(roles):
    assert risks(job(), labelers_without_write=unsafe_labelers(roles)) == {"labeler_without_write"}


def test_the_usual_roles_undo_no_gate():
    assert unsafe_labelers({"a": "admin", "b": "maintain", "c": "write", "d": "read"}) == ()


def test_a_workflow_on_another_branch_may_add_the_label():
    default_branch = tree_of({OTHER: workflow("schedule", other=job(env=SECRET))})
    verdict = check_workflows(tree_of({MAIN: GATED}), Stage.OPEN, Facts(), [default_branch])
    assert codes(verdict) > CREDENTIAL


def test_the_reason_names_the_job_that_may_add_the_label():
    [held] = judge(GATED, {OTHER: workflow("schedule", tidy=job(permissions=ABSENT))}).jobs
    reason = held.reasons[-1]
    assert (reason.path, reason.line) == (OTHER, 6)
    assert "tidy" in reason.detail
