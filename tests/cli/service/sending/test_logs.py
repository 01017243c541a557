"""`darner logs send` and `darner sourcemaps upload`, against a real server."""

import gzip
import json
import os
import subprocess

import pytest

from tests.errors.reading import SAMPLES
from tests.kit.command import DARNER
from tests.kit.service import eventually, serving

TRACE = """{}ERROR Checkout failed
Traceback (most recent call last):
  File "/app/shop/cart.py", line 7, in total
    return cart["total"]
KeyError: 'total'
"""
DATED = TRACE.format("2025-03-01 10:00:00 ")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    home = tmp_path_factory.mktemp("logs") / "home"
    with serving(home, {"DARNER_NEW_ISSUES_PER_HOUR": "2"}) as service:
        yield service
        service.kill()


@pytest.fixture
def project(service, request):
    return service.http.post("/v1/projects", json={"name": request.node.name[:90]}).json()["id"]


def issues(service, project):
    return service.http.get("/v1/issues", params={"project_id": project}).json()["data"]


def test_a_log_sent_twice_counts_once_where_its_lines_have_times(service, project, tmp_path):
    (log := tmp_path / "app.log").write_text(DATED * 2 + DATED.replace(":00 ", ":01 "))
    options = "--project", project, "--environment", "Staging", "--release", "1.2"
    assert service.darner("logs", "send", log, *options).out == "Sent 3 errors in 1 issue.\n"
    longer = gzip.compress(log.read_bytes() + TRACE.format("").encode())
    again = service.darner("logs", "send", "-", "--json", *options, stdin=longer)
    assert again.json == {"counted": 1, "repeated": 3, "capped": 0, "unreadable": 0, "issues": 1}
    [issue] = issues(service, project)
    assert (issue["event_count"], issue["first_seen_at"]) == (4, "2025-03-01T10:00:00Z")
    assert (issue["environment"], issue["last_release"]) == ("staging", "1.2")


def test_errors_past_the_cap_are_told_and_fail_the_command(service, project):
    log = "".join(f"ERROR disk is {word}\n" for word in ("slow", "full", "gone")) + DATED
    sent = service.darner("logs", "send", "-", "--project", project, stdin=log)
    assert (sent.code, sent.out) == (1, "Sent 3 errors in 3 issues.\n")
    assert "1 would have made issues past the hourly cap" in sent.err


def test_binary_data_and_an_unknown_resource_are_refused(service, project):
    command = "logs", "send", "-", "--project", project
    binary = service.darner(*command, stdin=bytes(range(1, 256)) * 9)
    assert (binary.code, "this is binary data" in binary.err) == (2, True)
    assert service.darner(*command, "--resource", "nowhere").code == 4


def test_a_pipe_is_followed_live_and_through_a_restart(service, project):
    with subprocess.Popen(
        [DARNER, "logs", "send", "-", "--project", project, "--json"],
        env={**os.environ, "DARNER_HOME": str(service.home)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as command:
        try:
            print(TRACE.format(""), file=command.stdin, flush=True)
            eventually(lambda: issues(service, project))
            service.kill()
            print(TRACE.format(""), file=command.stdin, flush=True)
            assert "Trying again" in command.stderr.readline()
            service.start()
            printed, said = command.communicate(timeout=60)
        finally:
            command.kill()
    assert (command.returncode, said, json.loads(printed)["counted"]) == (0, "", 2)
    assert [issue["event_count"] for issue in issues(service, project)] == [2]


def test_an_uploaded_map_points_a_minified_error_at_its_source(service, project):
    build, options = SAMPLES / "sourcemap", ("--project", project, "--release", "1.2")
    uploaded = service.darner("sourcemaps", "upload", build, *options)
    assert (uploaded.out, uploaded.err) == ("cart.js\nUploaded 1 source map.\n", "")
    service.darner("logs", "send", build / "crash.log", *options)
    assert issues(service, project)[0]["culprit"] == "/srv/app/cart.ts:4 in totalPrice"
