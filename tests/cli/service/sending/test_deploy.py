import pytest

from darner.cli.service.sending.deploy_facts import code_facts, log_text
from darner.records.deployment import MAX_LOG_CHARACTERS
from darner.records.problem import Problem
from tests.kit.repos import commit, make_repo, write_files
from tests.kit.service import serving


def test_a_checkout_is_dirty_when_a_tracked_file_of_the_resource_differs(tmp_path):
    make_repo(tmp_path, {"api/app.py": "one\n", "web/app.js": "one\n"})
    head = commit(tmp_path, {})
    write_files(tmp_path, {"web/app.js": "two\n", "api/build.log": ""})
    assert code_facts(tmp_path / "api", None, "", None) == {
        "root": "",
        "commit": head,
        "dirty": True,
    }
    assert not code_facts(tmp_path, None, "api", None)["dirty"]
    assert not code_facts(tmp_path, "HEAD~1", "", None)["dirty"]
    with pytest.raises(Problem, match="no commit nope"):
        code_facts(tmp_path, "nope", "", None)
    with pytest.raises(Problem, match="not a folder"):
        code_facts(tmp_path, None, "", tmp_path / "dist")


def test_outside_a_checkout_a_full_hash_is_needed(tmp_path):
    assert code_facts(tmp_path, "a" * 40, "", None)["commit"] == "a" * 40
    with pytest.raises(Problem, match="full --commit"):
        code_facts(tmp_path, "abcdef1", "", None)


def test_a_long_log_keeps_whole_lines_of_its_start_and_end(tmp_path):
    log = tmp_path / "build.log"
    log.write_text("first\r\n" + "the same line\r\n" * 200_000 + "last", encoding="utf-8-sig")
    lines = (text := log_text(str(log))).split("\n")
    assert len(text) <= MAX_LOG_CHARACTERS
    assert (lines[0], set(lines[1:-1]), lines[-1]) == ("first", {"the same line"}, "last")


def test_a_pipeline_reports_deploys_and_a_person_starts_and_cancels_a_run(tmp_path):
    repo = make_repo(tmp_path / "repo", {"app.py": "one\n"})
    with serving(tmp_path / "home") as service:
        project = service.darner("project", "create", "shop", "--json").json
        assert service.darner("git", "connect", repo).code == 0
        live = service.darner("deploy", "report", "--files", ".", "--release", "\x1b[1m", cwd=repo)
        assert "the deployed files are the commit's" in live.out
        failed = ("deploy", "report", "--failed", "--log", "-", "--json")
        build = service.darner(*failed, cwd=repo, stdin="helm: not found\n").json["issue_id"]
        listed = service.darner("deploy", "list").out.splitlines()
        assert [line.split()[1] for line in listed] == ["STATUS", "failed", "live"]
        assert "\\x1b[1m" in listed[2]

        key, number = project["dsn"].split("/")[2].partition("@")[0], project["dsn"].split("/")[3]
        crash = {"exception": {"values": [{"type": "KeyError", "value": "total"}]}}
        for _ in range(2):
            sent = service.http.post(f"/api/{number}/store/?sentry_key={key}", json=crash)
            assert sent.status_code == 200
        assert "1 run, at most $2.00 or 250,000 tokens" in service.darner("backlog").out
        query = {"project_id": project["id"], "source": "runtime"}
        issue = service.http.get("/v1/issues", params=query).json()["data"][0]["id"]
        off = service.darner("runs", "start", issue)
        assert (off.code, "darner enable" in off.err) == (1, True)
        service.http.patch("/v1/settings", json={"project_id": project["id"], "enabled": True})
        run = service.http.get("/v1/runs", params={"project_id": project["id"]}).json()["data"][0]
        assert (
            service.darner("runs", "cancel", run["id"][:8]).out == f"Cancelled run {run['id']}.\n"
        )
        assert "darner show" in service.darner("runs", "start", issue[:8]).out
        assert service.darner("runs", "start", build).code == 0
