"""`darner runner` against `darner serve`, each in a process of its own."""

import json

import psutil
import pytest

from tests.kit import till
from tests.kit.command import darner
from tests.kit.model_server import model_server
from tests.kit.repos import make_repo
from tests.kit.runners import runner_process
from tests.kit.service import eventually, serving
from tests.kit.working import FILES, fix_the_till, role_of
from tests.sandbox.processes import end, long_sleep, processes_of

NOWHERE = "http://127.0.0.1:1"


@pytest.mark.parametrize(
    ("env", "said"),
    [
        ({"DARNER_DATABASE_URL": "x", "DARNER_RUNNER_TOKEN": "x"}, "not have DARNER_DATABASE_URL"),
        ({"DARNER_SECRET_KEY": "x", "DARNER_RUNNER_TOKEN": "x"}, "not have DARNER_SECRET_KEY"),
        ({"DARNER_TOKEN": "a person's"}, "has no token"),
    ],
)
def test_it_starts_with_its_own_token_and_none_of_the_servers_secrets(env, said):
    done = darner("runner", NOWHERE, env=env)
    assert (done.code, said in done.err) == (2, True)


def test_a_run_waits_for_a_runner_outlives_a_killed_one_and_is_proven_on_the_next(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("DARNER_LOG_FORMAT", "json")
    sleep = long_sleep()
    settings = f'{FILES["darner.toml"]}lint = "{sleep} || true"\n'
    repo = make_repo(tmp_path / "repo", {**FILES, "darner.toml": settings})
    with (
        model_server(fix_the_till) as model,
        serving(tmp_path / "home", {"DARNER_MODEL_URL": model.url}) as service,
    ):

        def ask(method, path, **request):
            answer = service.http.request(method, f"/v1{path}", **request)
            assert answer.is_success, answer.text
            return answer.json()

        def run():
            return ask("GET", f"/runs/{run_id}")

        def has_the_job(process):
            below = psutil.Process(process.pid).children(recursive=True)
            return bool(set(below) & set(processes_of(sleep)))

        own = {"project_id": ask("POST", "/projects", json={"name": "till"})["id"]}
        assert service.darner("git", "connect", cwd=repo).code == 0
        ask("PATCH", "/settings", json={**own, "enabled": True})
        first_token = service.darner("runners", "add", "first").out.strip()
        second_token = ask("POST", "/runners", json={"name": "second"})["token"]
        assert service.darner("logs", "send", "-", stdin=till.TRACEBACK).code == 0
        [issue] = ask("GET", "/issues", params=own)["data"]
        run_id = ask("POST", "/runs", json={**own, "issue_id": issue["id"]})["id"]

        waiting = eventually(lambda: run()["failure"])
        assert (waiting["code"], model.requests) == ("runner_unavailable", [])
        assert "No sandbox runner is available" in service.darner("status").out

        with runner_process(service.url, first_token, tmp_path / "first") as first:
            eventually(lambda: has_the_job(first))
            with runner_process(service.url, second_token, tmp_path / "second") as second:
                assert "2 runners online" in service.darner("status").out
                first.kill()
                eventually(lambda: has_the_job(second))
                assert not has_the_job(service.process)
                eventually(lambda: end(sleep) or run()["status"] == "completed")
                listed = service.darner("runners", "list").out.splitlines()[1:]
                assert [line.split()[1] for line in listed] == ["offline", "online"]
                second.terminate()
                assert second.wait(30) == 0
                logged = map(json.loads, (tmp_path / "second" / "log").read_text().splitlines())
                assert any("Finishing the jobs" in line["message"] for line in logged)

        assert run()["proof"]["status"] == "reproduced"
        assert [*map(role_of, model.requests)].count("fixer") == 1
        assert service.darner("runners", "remove", "first").out == "Removed first.\n"
        own_sandbox = "--sandbox", "bubblewrap"
        done = darner("runner", service.url, *own_sandbox, env={"DARNER_RUNNER_TOKEN": first_token})
        assert (done.code, "its runner was removed" in done.err) == (5, True)
