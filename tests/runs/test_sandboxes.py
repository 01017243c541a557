import threading
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import select

from darner.runners.machine import open_machine
from darner.runs.queue import claim_runs
from darner.store.tables.runners import runner_calls
from tests.kit.instances import api, make_run
from tests.kit.runners import InThread, add_runner, server_for
from tests.kit.working import FILES, role_of, row_of, till_project, till_run, work
from tests.sandbox.processes import end, is_running, long_sleep, wait_until


def slow_project(instance, folder, sleep):
    settings = f'{FILES["darner.toml"]}lint = "{sleep} || true"\n'
    return till_project(instance, folder, {**FILES, "darner.toml": settings})


def test_with_no_runner_online_only_a_diagnosis_goes_ahead(any_instance, model, tmp_path):
    add_runner(any_instance)
    project = till_project(any_instance, tmp_path / "repo")
    fix = till_run(any_instance, project)
    diagnosis = make_run(any_instance, project, autonomy="diagnose_only")
    claim_runs(any_instance)
    assert row_of(any_instance, fix).failure_code == "runner_unavailable"
    assert row_of(any_instance, diagnosis).status == "diagnosing"


def test_a_run_whose_last_runner_goes_waits_and_pays_for_nothing_twice(
    instance, model, tmp_path, cache
):
    sleep, machine = long_sleep(), open_machine(cache, "bubblewrap")
    machine.trees = tmp_path / "trees"
    run_id = till_run(instance, slow_project(instance, tmp_path / "repo", sleep))
    token = add_runner(instance)["token"]
    with server_for(instance) as url, ThreadPoolExecutor() as pool:
        with InThread(url, token, machine):
            attempt = pool.submit(work, instance)
            wait_until(lambda: is_running(sleep) and model.requests)
        attempt.result()
        run = row_of(instance, run_id)
        assert (run.status, run.failure_code, run.attempts) == ("queued", "runner_unavailable", 1)
        instance.now.advance(10)
        with InThread(url, token, machine):
            attempt = pool.submit(work, instance)
            wait_until(lambda: end(sleep) or attempt.done())
    assert api(instance).get(f"/v1/runs/{run_id}").json()["proof"]["status"] == "reproduced"
    assert [*map(role_of, model.requests)].count("fixer") == 1


def test_cancelling_a_run_ends_its_jobs_and_leaves_no_call(instance, model, tmp_path, cache):
    sleep, machine = long_sleep(), open_machine(cache, "bubblewrap")
    machine.trees = tmp_path / "trees"
    run_id = till_run(instance, slow_project(instance, tmp_path / "repo", sleep))
    with server_for(instance) as url, InThread(url, add_runner(instance)["token"], machine):
        (attempt := threading.Thread(target=work, args=(instance,))).start()
        wait_until(lambda: is_running(sleep))
        assert api(instance).post(f"/v1/runs/{run_id}/cancel").is_success
        attempt.join()
        assert not is_running(sleep)
    with instance.database.read() as connection:
        assert connection.execute(select(runner_calls)).all() == []
