import pytest

from tests.kit import till
from tests.kit.command import darner
from tests.kit.model_server import HttpError, model_server
from tests.kit.repos import make_repo

READY = {"tool_calls": [{"name": "ready", "arguments": {"ready": True}}]}


def statuses(result):
    return [(check["name"].split()[0], check["status"]) for check in result["checks"]]


def test_a_healthy_repository_passes_every_check(tmp_path):
    with model_server(lambda request: READY) as server:
        done = darner(
            "doctor", "--json", "--model-url", server.url, cwd=make_repo(tmp_path, till.FILES)
        )
    parts = ["model", "repository", "sandbox", "set-up", "baseline"]
    assert (done.code, statuses(done.json)) == (0, [(part, "ok") for part in parts])
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "reply", [{"content": "Ready!"}, HttpError(401)], ids=["no_tools", "bad_key"]
)
def test_a_model_that_cannot_work_fails_with_a_remedy(tmp_path, reply):
    with model_server(lambda request: reply) as server:
        done = darner("doctor", "--json", "--model-url", server.url, cwd=tmp_path)
    assert (done.code, statuses(done.json)) == (1, [("model", "failed"), ("repository", "failed")])
    assert all(check["remedy"] for check in done.json["checks"])


@pytest.mark.parametrize(
    ("flags", "files", "expected"),
    [
        (("--setup", "echo no index; exit 1"), {}, ("set-up", "failed")),
        (("--test", "no-such-runner"), {}, ("baseline", "failed")),
        (("--test", "python -m unittest discover -s till"), {}, ("baseline", "failed")),
        (("--test", "python -c 1/0"), {}, ("baseline", "failed")),
        ((), {"till/cart.py": "import missing\n"}, ("baseline", "failed")),
        ((), {"till/cart.py": till.CART.replace('} items"', '}"')}, ("baseline", "warning")),
    ],
    ids=["setup", "no_runner", "no_tests_ran", "red_exit_status", "all_red", "one_red"],
)
def test_each_fault_of_a_repository_is_named_with_a_remedy(tmp_path, flags, files, expected):
    result = darner("doctor", "--json", *flags, cwd=make_repo(tmp_path, till.FILES | files)).json
    assert statuses(result)[-1] == expected
    assert result["checks"][-1]["remedy"]


def test_the_build_is_tried_and_one_that_fails_is_a_warning(tmp_path):
    flags = "--build", "true", "--build", "echo no network; exit 1"
    result = darner("doctor", "--json", *flags, cwd=make_repo(tmp_path, till.FILES)).json
    assert statuses(result)[-3:] == [("build", "ok"), ("build", "warning"), ("baseline", "ok")]
    assert "no network" in result["checks"][-2]["output"]
