"""Real `darner worker` processes on PostgreSQL."""

import re
import signal
import threading
import time
from contextlib import ExitStack
from dataclasses import replace

import httpx
import pytest

from darner.worker.membership import Member, all_workers
from tests.kit.browser import surfer
from tests.kit.command import darner
from tests.kit.fleet import Process, shared_by
from tests.kit.instances import make_project, opened
from tests.kit.postgres import running_postgres
from tests.kit.service import eventually
from tests.kit.working import fix_the_till, role_of, row_of, till_project, till_run


@pytest.mark.parametrize("any_instance", ["postgresql"], indirect=True)
def test_a_frozen_workers_run_goes_on_elsewhere_and_ends_once(any_instance, model, tmp_path):
    instance, frozen = any_instance, threading.Event()
    run_id = till_run(instance, till_project(instance, tmp_path / "repo"), not_before=0)
    env = shared_by(instance) | {"DARNER_WORKER_TIMEOUT_SECONDS": "3"}

    def answer(request):
        assert role_of(request) == "fixer" or frozen.wait(120)
        return fix_the_till(request)

    def workers():
        with instance.database.read() as connection:
            return len(all_workers(connection))

    model.answer = answer
    with ExitStack() as stack:
        first = stack.enter_context(Process(tmp_path / "first", ["worker"], env))
        eventually(lambda: len(model.requests) == 3)
        second = stack.enter_context(Process(tmp_path / "second", ["worker"], env))
        first.process.send_signal(signal.SIGSTOP)
        stack.callback(first.process.send_signal, signal.SIGCONT)
        frozen.set()
        ended = eventually(lambda: (run := row_of(instance, run_id)).finished_at and run)
        first.process.send_signal(signal.SIGCONT)
        eventually(lambda: workers() == 2)
    assert (ended.status, ended.fix_summary is not None) == ("completed", True)
    assert row_of(instance, run_id) == ended
    assert [role_of(request) for request in model.requests].count("fixer") == 1
    assert "has gone silent" in second.log
    assert (first.process.returncode, second.process.returncode, workers()) == (0, 0, 0)


def test_a_worker_with_a_run_stops_while_the_database_is_down(model, tmp_path, cache):
    stopped = threading.Event()
    model.answer = lambda request: stopped.wait(120) and fix_the_till(request)
    with ExitStack() as stack:
        stack.callback(stopped.set)
        postgres = stack.enter_context(running_postgres())
        url = postgres.new_database()
        instance = stack.enter_context(opened(tmp_path / "home", cache, database_url=url))
        till_run(instance, till_project(instance, tmp_path / "repo"), not_before=0)
        worker = stack.enter_context(Process(tmp_path / "worker", ["worker"], shared_by(instance)))
        eventually(lambda: model.requests)
        postgres.stop()
        worker.process.terminate()
        assert worker.process.wait(60) == 0


def test_a_server_alone_says_that_no_worker_runs_and_logs_an_outage_once(tmp_path, cache):
    with ExitStack() as stack:
        postgres = stack.enter_context(running_postgres())
        url = postgres.new_database()
        instance = stack.enter_context(opened(tmp_path / "home", cache, database_url=url))
        project = make_project(instance := replace(instance, now=time.time))
        env = shared_by(instance) | {"DARNER_PUBLIC_URL": ""}
        arguments = ["serve", "--no-worker", "--port", "0", "--json"]
        server = stack.enter_context(Process(tmp_path / "server", arguments, env))
        address = eventually(lambda: re.search(r"http://127.0.0.1:\d+", server.log))[0]

        def said():
            status = darner("status", env={"DARNER_HOME": str(tmp_path / "server")})
            assert status.code == 0, status.err
            page = surfer(instance).get(f"/projects/{project.id}").text
            return ["No worker is running" in text for text in (status.out + status.err, page)]

        assert said() == [True, True]
        Member(instance).join(instance)
        assert said() == [False, False]

        postgres.stop()
        answers = [httpx.get(f"{address}/readyz", trust_env=False) for _ in range(3)]
        assert {one.status_code for one in answers} == {503}
        assert server.log.count("The database cannot be used") == 1


def test_a_worker_needs_postgresql():
    finished = darner("worker")
    assert (finished.code, "DARNER_DATABASE_URL" in finished.err) == (2, True)
