import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from darner.records.tree import MemoryTree
from darner.sandbox.interface import Environment, Job, Limits
from tests.kit.instances import opened
from tests.kit.runners import add_runner, remote, runner_process, server_for
from tests.kit.sandboxes import prepare, run
from tests.sandbox.processes import is_running, long_sleep, wait_until

TREE = MemoryTree({"a.txt": "a\n"})
HOLD_MEMORY = "perl -e 'vec($x, 40e6, 8) = 1; sleep 60'"
FILL = "head -c 6000000 /dev/zero"

EXCESSES = {
    "time": (Limits(seconds=0.3), "trap '' TERM; sleep 60"),
    "memory": (Limits(memory_mb=100), f"for n in 1 2 3 4; do {HOLD_MEMORY} & done; wait"),
    "processes": (Limits(processes=20), "for n in $(seq 40); do sleep 60 & done; wait"),
    "disk": (Limits(disk_mb=10), f"{FILL} >big; {FILL} >/tmp/big; sleep 60"),
    "output": (Limits(output_mb=8), "yes"),
}


@pytest.mark.parametrize("limit", EXCESSES)
def test_nothing_outlives_a_limit(sandbox, plain, limit):
    limits, excess = EXCESSES[limit]
    daemon = long_sleep()
    [result] = run(sandbox, TREE, plain, f"echo hi; setsid {daemon} & {excess}", limits=limits)
    assert (result.limit, result.exit_code) == (limit, None)
    assert result.output.startswith("hi\n")
    assert len(result.output) < 5 * 2**20
    assert not is_running(daemon)


def test_code_that_freezes_the_whole_sandbox_is_still_ended(sandbox, plain):
    daemon = long_sleep()
    freeze = f"{daemon} & [ $(hostname) = sandbox ] && sleep 0.05 && kill -STOP -1"
    [result] = run(sandbox, TREE, plain, freeze, limits=Limits(seconds=0.5))
    assert result.limit == "time"
    assert not is_running(daemon)


def test_the_command_after_a_limit_still_runs_with_its_services(sandbox, plain):
    job = {"limits": Limits(disk_mb=10), "services": "export UP=yes"}
    full, after = run(sandbox, TREE, plain, "head -c 20000000 /dev/zero >~/big", "echo $UP", **job)
    assert (full.limit, after.limit, after.output) == ("disk", None, "yes\n")


def test_setup_has_a_disk_limit_too(cold, plain):
    environment = replace(plain, setup=(f"{FILL} >/env/big; {FILL} >~/big; sleep 60",))
    prepared = prepare(cold, TREE, environment, Limits(disk_mb=10))
    assert [result.limit for result in prepared.results] == ["disk"]


def test_a_cancelled_job_has_ended_when_the_call_returns(sandbox, plain):
    daemon = long_sleep()

    async def cancel():
        await sandbox.prepare(TREE, plain, Limits())
        task = asyncio.create_task(sandbox.run(Job(TREE, plain, (f"setsid {daemon} & wait",))))
        await asyncio.to_thread(wait_until, lambda: is_running(daemon))
        while not task.done():
            task.cancel()
            await asyncio.sleep(0.001)
        assert task.cancelled()
        assert not is_running(daemon)

    asyncio.run(cancel())


def test_nothing_is_left_running_when_darner_is_killed(sandbox, plain, cache, tmp_path):
    daemon = long_sleep()
    if sandbox.name == "runners":
        return _kill_a_runner(cache, tmp_path, daemon)
    script = f"""
from pathlib import Path
from darner.records.tree import MemoryTree
from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Environment
from tests.kit.sandboxes import run
sandbox = open_sandbox(Path({str(cache)!r}), backend={sandbox.name!r})
run(sandbox, MemoryTree({{"a.txt": "a\\n"}}), {plain!r}, "setsid {daemon} & wait")
"""
    with subprocess.Popen([sys.executable, "-c", script]) as darner:
        try:
            wait_until(lambda: is_running(daemon))
        finally:
            darner.kill()
    return wait_until(lambda: not is_running(daemon))


def _kill_a_runner(cache, folder, daemon):
    with opened(folder / "home", cache) as instance, server_for(instance) as url:
        runner = runner_process(url, add_runner(instance)["token"], folder / "runner")
        with ThreadPoolExecutor() as pool:
            with runner:
                job = remote(instance), TREE, Environment(), f"setsid {daemon} & wait"
                ran = pool.submit(run, *job)
                wait_until(lambda: is_running(daemon))
            wait_until(lambda: not is_running(daemon))
            instance.now.advance(60)
            assert ran.exception().args == (True,)
