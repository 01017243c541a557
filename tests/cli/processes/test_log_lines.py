import asyncio
import json
import logging
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import darner
from darner.cli.processes.log_lines import LogLines, start_logging
from darner.projects.credentials import keep_credential
from darner.projects.secrets import set_secrets
from darner.records.log_subject import about_run
from darner.records.problem import Problem
from darner.records.refusals import Unavailable
from tests.kit.instances import make_project, make_run


def line(formatter, message, error=None):
    trace = error and (type(error), error, None)
    return formatter.format(logging.LogRecord("darner.x", logging.ERROR, "", 0, message, (), trace))


def test_a_runs_lines_name_it_and_its_project_from_its_threads_too(instance, cache):
    run_id = make_run(instance, make_project(instance))
    as_json, as_text = (LogLines(form, cache, instance) for form in ("json", "text"))
    with about_run(run_id):
        said = json.loads(asyncio.run(asyncio.to_thread(line, as_json, "one\ntwo")))
        lines = line(as_text, "one\ntwo").splitlines()
    assert said.pop("time").endswith("+00:00")
    about = {"run_id": run_id, "project": "shop", "message": "one\ntwo"}
    assert said == {"level": "error", "logger": "darner.x", **about}
    start = f"ERROR run_id={run_id} project=shop"
    assert [one.partition(" ")[2] for one in lines] == [f"{start} one", f"{start} two"]
    assert "run_id" not in line(as_json, "after")


def test_what_a_run_calls_starts_no_thread_that_would_lose_its_id():
    root, bare = Path(darner.__file__).parent, re.compile(r"Thread\(|Executor\(|run_in_executor")
    packages = "runs", "publishing", "fixing", "proof", "models", "sandbox", "forges", "git"
    files = [file for name in packages for file in (root / name).rglob("*.py")]
    assert files and [file for file in files if bare.search(file.read_text())] == []


def test_no_secret_is_logged_whenever_it_was_stored(instance, cache, monkeypatch):
    monkeypatch.setenv("DARNER_DATABASE_URL", "postgresql://ana:Zq8mW3xk1@127.0.0.1/shop")
    formatter = LogLines("json", cache, instance)
    line(formatter, "first")
    with instance.database.write() as connection:
        keep_credential(instance, connection, "model", "blue heron")
    assert "heron" not in line(formatter, "a blue heron")
    set_secrets(instance, make_project(instance).id, {"WORDS": "open sesame"})
    said = line(formatter, "saw Zq8mW3xk1 and a blue heron", ValueError("open sesame"))
    assert "ValueError" in said and not re.search("Zq8mW3xk1|heron|sesame", said)

    reads = []

    def refuse():
        reads.append(1)
        raise Unavailable("It is down.", "Wait.")

    monkeypatch.setattr(instance.database, "read", refuse)
    assert "sesame" not in line(formatter, "open sesame") + line(formatter, "open sesame")
    assert len(reads) == 1


@given(st.text(st.sampled_from("a \n\r\x1b\x07\x85\x9b\u2028\u202e\ud800\0%")))
def test_no_message_steers_a_terminal_or_forges_a_line(cache, message):
    as_json = line(LogLines("json", cache, None), message)
    assert as_json.isprintable() and not re.search("[\x1b\x9b]", json.loads(as_json)["message"])
    for one in line(LogLines("text", cache, None), message).split("\n"):
        assert one.isprintable() and one.split(" ")[1] == "ERROR"


@pytest.mark.parametrize("variable", ["DARNER_LOG_FORMAT", "DARNER_LOG_LEVEL"])
def test_a_wrong_setting_is_named(cache, monkeypatch, variable):
    monkeypatch.setenv(variable, "loud")
    with pytest.raises(Problem, match=f"{variable} is not valid"):
        start_logging(cache)
