import pytest

from tests.kit.workflows import (
    ABSENT,
    ACTION,
    CALLED,
    LOCAL,
    OTHER,
    SECRET,
    call,
    codes,
    composite,
    held_jobs,
    job,
    judge,
    uses,
    workflow,
)

SHA = "ab12" * 10
DOWNLOAD = uses("actions/download-artifact@v4")
CHECKOUT = "actions/checkout@v4"


def found(one_job, files=None, on="pull_request_target", top=None, **options):
    return codes(judge(workflow(on, top, a=one_job), files, **options))


def test_a_read_only_job_on_a_hosted_runner_holds_nothing():
    assert not judge(workflow(a=job()), stage="queue").held


@pytest.mark.parametrize(
    ("text", "is_secret"),
    [
        ("${{ secrets.A }}", True),
        ("${{ SECRETS.GITHUB_TOKEN }}", True),
        ("${{ toJSON(secrets) }}", True),
        ("${{ secrets[format('A_{0}', matrix.b)] }}", True),
        ("${{ a }} ${{ format('}}{0}', secrets.A) }}", True),
        ("${{ secrets.A ?? b }}", True),
        ("${{ secrets.A", True),
        ("cat config/secrets/app.json secrets.A ${{ github.sha }}", False),
        ("${{ 'secrets.A' }} ${{ steps.secrets.outputs.a }} ${{ secrets-b }}", False),
        ("${{ github.token }}", False),
    ],
)
def test_a_secret_is_the_secrets_context_inside_an_expression(text, is_secret):
    assert found(job({"run": text})) == ({"reads_secret"} if is_secret else set())


@pytest.mark.parametrize(
    "changes",
    [
        {"env": SECRET},
        {"env": {"${{ secrets.A }}": "b"}},
        {"container": {"image": "a", "credentials": SECRET}},
        {"services": {"db": {"ports": ["${{ secrets.A }}"]}}},
        {"steps": [uses("actions/upload-artifact@v4", name="${{ secrets.A }}")]},
        {"steps": [{"if": "secrets.A != ''", "run": "make"}]},
    ],
)
def test_a_secret_counts_anywhere_in_the_job(changes):
    assert found(job(**changes)) == {"reads_secret"}


def test_a_secret_in_the_workflows_env_counts_and_one_in_another_job_does_not():
    assert found(job(), top={"env": SECRET}) == {"reads_secret"}
    assert held_jobs(judge(workflow(a=job(env=SECRET), b=job()))) == {"a"}


@pytest.mark.parametrize(
    ("of_workflow", "of_job", "expected"),
    [
        (ABSENT, ABSENT, {"default_token"}),
        ("read-all", None, {"default_token"}),
        (ABSENT, {"contents": "read", "issues": "write"}, {"write_token"}),
        (ABSENT, {"id-token": "write"}, {"write_token"}),
        (ABSENT, {"contents": "${{ a }}"}, {"write_token"}),
        ("write-all", ABSENT, {"write_token"}),
        ("write-all", {}, set()),
        ("read-all", ABSENT, set()),
        (ABSENT, {"contents": "none"}, set()),
    ],
)
def test_a_token_may_write_unless_permissions_make_it_read_only(of_workflow, of_job, expected):
    top = {} if of_workflow is ABSENT else {"permissions": of_workflow}
    assert found(job(permissions=of_job), top=top) == expected


@pytest.mark.parametrize(
    "label", ["ubuntu-24.04-arm", ["ubuntu-latest"], "windows-2025", "macos-15-xlarge", "macOS-14"]
)
def test_one_of_githubs_labels_alone_is_a_hosted_runner(label):
    assert not found(job(runs_on=label))


@pytest.mark.parametrize(
    "label",
    [
        *("self-hosted", "ubuntu-latest-8-cores", "ubuntu-99.04", "windows-latest-large", ABSENT),
        *("${{ matrix.os }}", ["ubuntu-latest", "gpu"], {"group": "a", "labels": "ubuntu-latest"}),
    ],
)
def test_any_other_runner_counts(label):
    assert found(job(runs_on=label)) == {"own_runner"}


@pytest.mark.parametrize(
    ("step", "code"),
    [
        (uses("actions/cache@v4"), "saves_cache"),
        (uses("Actions/Cache/Save@v4"), "saves_cache"),
        (uses("actions/cache/restore@v4"), None),
        (uses("actions/upload-artifact@v4"), None),
        (DOWNLOAD, None),
        (uses("actions/setup-go@v3.5.0"), None),
        (uses("actions/setup-go@v3", cache=True), "setup_cache"),
        (uses("actions/setup-go@v4"), "setup_cache"),
        (uses("actions/setup-go@main"), "setup_cache"),
        (uses("actions/setup-go@v5", Cache="false"), None),
        (uses("actions/setup-go@v5", cache=False, CACHE=True), "setup_cache"),
        (uses("actions/setup-go@v5", cache="${{ a }}"), "setup_cache"),
        (uses("actions/setup-node@v4"), None),
        (uses("actions/setup-node@v10"), "setup_cache"),
        (uses(f"actions/setup-node@{SHA}"), "setup_cache"),
        (uses("actions/setup-node@v5", package_manager_cache=False), None),
        (uses("actions/setup-node@v5", package_manager_cache=False, cache="npm"), "setup_cache"),
        (uses("actions/setup-dotnet@v4", cache=False), None),
        (uses("actions/setup-dotnet@v4", cache=True), "setup_cache"),
        (uses("actions/setup-java@v4", cache="maven"), "setup_cache"),
        (uses(f"actions/setup-python@{SHA}"), None),
        (uses("other/get-secretmanager-secrets@v2"), "unread_action"),
        (uses("docker://alpine"), "unread_action"),
        (uses("actions/github-script@v7"), "unread_action"),
        (uses("actions/labeler@v5"), "unread_action"),
        (uses("actions/setup-go/../../a/b@v3"), "unread_action"),
        (uses("actions/cache/restore@refs/PULL/7/head"), "unread_action"),
        (uses("actions/checkout@v%34"), "unread_action"),
        (uses(LOCAL), "unread_action"),
        ({"invented-later": []}, "unread_action"),
        ({"uses": CHECKOUT, "with": "${{ a }}"}, "unread_action"),
        (uses(CHECKOUT), None),
        (uses(CHECKOUT, ref=SHA), None),
        (uses(CHECKOUT, ref="refs/heads/main"), None),
        (uses(CHECKOUT, ref=SHA[:39]), "untrusted_checkout"),
        (uses(CHECKOUT, ref="refs/pull/7/merge"), "untrusted_checkout"),
        (uses(CHECKOUT, ref="main", REF="v1"), "untrusted_checkout"),
        (uses(CHECKOUT, ref="${{ 'main' }}"), "untrusted_checkout"),
        (uses(CHECKOUT, ref=SHA, repository="a/b"), "untrusted_checkout"),
        (uses(CHECKOUT, github_server_url="https://example.invalid"), "untrusted_checkout"),
    ],
    ids=str,
)
def test_which_steps_may_write_a_cache(step, code):
    assert found(job(step)) == ({code} if code else set())


@pytest.mark.parametrize(
    "on",
    [
        "pull_request",
        "pull_request_review",
        "pull_request_review_comment",
        "create",
        "push",
        "merge_group",
    ],
)
def test_a_cache_that_stays_on_its_branch_does_not_count(on):
    assert not found(job(uses(CHECKOUT), uses("actions/cache@v4")), on=on, stage="queue")


def test_a_checkout_with_no_ref_is_judged_under_each_trigger():
    on = ["issue_comment", "workflow_run", "repository_dispatch", "push", "deployment", "new"]
    [held] = judge(workflow(on, a=job(uses(CHECKOUT))), stage="ci").jobs
    assert list(held.reasons_by_trigger) == ["deployment", "new"]


def test_the_trusted_branches_are_those_of_the_repository():
    facts = {"base_branch": "trunk", "other_branches": ("live",)}
    assert not found(job(uses(CHECKOUT, ref="trunk"), uses(CHECKOUT, ref="live")), **facts)
    assert found(job(uses(CHECKOUT, ref="main")), **facts) == {"untrusted_checkout"}


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        (composite({"run": "make"}), set()),
        (composite(uses("./inner")), {"saves_cache"}),
        (composite(uses(LOCAL)), {"unread_action"}),
        ({"runs": {"using": "node20"}}, {"unread_action"}),
        ({"runs": {"using": "docker"}}, {"unread_action"}),
        ("runs: [", {"unread_action"}),
    ],
)
def test_a_composite_action_is_read_step_by_step(action, expected):
    files = {ACTION: action, "inner/action.yaml": composite(uses("actions/cache@v4"))}
    assert found(job(uses(LOCAL + "/")), files) == expected


@pytest.mark.parametrize(
    ("steps", "counts"),
    [
        ([uses(LOCAL), DOWNLOAD], False),
        ([uses("./")], False),
        ([DOWNLOAD, uses(LOCAL)], True),
        ([uses("./"), uses(LOCAL)], True),
        ([uses(LOCAL), DOWNLOAD, uses(LOCAL)], True),
    ],
)
def test_a_local_action_counts_after_a_download(steps, counts):
    files = {ACTION: composite({"run": "make"}), "action.yml": composite(DOWNLOAD)}
    assert found(job(*steps), files) == ({"action_after_download"} if counts else set())


@pytest.mark.parametrize(
    ("caller", "called", "expected"),
    [
        (call(), job(), set()),
        (call(secrets="inherit"), job(), {"passes_secrets"}),
        (call(secrets={"a": "${{ github.token }}"}), job(), {"passes_secrets"}),
        (call(permissions=ABSENT), job(), {"default_token"}),
        (call(), job(permissions=ABSENT), {"default_token"}),
        (call(), job(uses(CHECKOUT)), {"untrusted_checkout"}),
        (call(), call(OTHER), {"own_runner"}),
        (call(), call(".github/workflows/main.yml"), {"broken_call"}),
        (call(".github/workflows/gone.yml"), job(), {"broken_call"}),
        (call(uses="a/b/.github/workflows/c.yml@v1"), job(), {"foreign_workflow"}),
    ],
)
def test_a_called_workflow_counts_for_its_caller(caller, called, expected):
    files = {
        CALLED: workflow("workflow_call", inner=called),
        OTHER: workflow("workflow_call", innermost=job(runs_on="self-hosted")),
    }
    verdict = judge(workflow(a=caller), files)
    assert (codes(verdict), held_jobs(verdict)) == (expected, {"a"} if expected else set())
