"""What a runner adds to a job, beside the same sandbox in the worker's own process.

    python benchmarks/runner_jobs.py [FILES] [postgresql]

The server and the runner are real processes on loopback. With SQLite the worker shares the
server's process, as in `darner serve`; with PostgreSQL it is apart from it.
"""

import asyncio
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import median

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent))

from darner.git.repository import Repository
from darner.records.patch import Patch, PatchedTree
from darner.runners import remote as remote_module
from darner.sandbox.choice import open_sandbox
from darner.sandbox.interface import Environment, Job, Limits
from tests.kit.instances import opened
from tests.kit.postgres import running_postgres
from tests.kit.repos import commit, make_repo
from tests.kit.runners import add_runner, remote, runner_process, server_for
from tests.kit.service import serving

REPEATS = 21
IDLE_SECONDS = 20
ENVIRONMENT = Environment(inputs=())
sent = []


async def counted(instance, runner_id, request, call=remote_module.call):
    sent.append(len(request))
    return await call(instance, runner_id, request)


async def timed(work):
    sent.clear()
    began = time.perf_counter()
    await work
    return time.perf_counter() - began, sum(sent)


async def compare(sandboxes, tree):
    newer = PatchedTree(tree, Patch.over(tree, {"parts/new.py": "NEW = 1\n"}))
    steps = {
        "first set-up": (1, lambda box: box.prepare(tree, ENVIRONMENT, Limits())),
        "a job": (REPEATS, lambda box: box.run(Job(tree, ENVIRONMENT, ("true",)))),
        "a job on the next commit": (1, lambda box: box.run(Job(newer, ENVIRONMENT, ("true",)))),
    }
    for name, (repeats, step) in steps.items():
        turns = [[await timed(step(box)) for box in sandboxes] for _ in range(repeats)]
        local, far = (median(seconds for seconds, _ in each) for each in zip(*turns, strict=True))
        size = turns[-1][1][1]
        print(f"{name:26}local {local:7.3f} s, runner {far:7.3f} s, {size:,} bytes sent")


def idle_cpu(process):
    """As a share of one core."""
    before = sum(process.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    return (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 5000
    body = "".join(f"def step_{n}(value):\n    return value + {n}\n\n\n" for n in range(25))
    files = {f"parts/p{n // 50}/module_{n}.py": f"# Part {n}\n{body}" for n in range(count)}
    remote_module.call = counted
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        repo = make_repo(folder / "repo", files)
        tree = Repository(repo).tree(commit(repo, {}))
        database = None
        if "postgresql" in sys.argv:
            database = stack.enter_context(running_postgres()).new_database()
        instance = stack.enter_context(opened(folder / "home", folder, database_url=database))
        instance = replace(instance, now=time.time)
        if database:
            env = {"DARNER_DATABASE_URL": database}
            url = stack.enter_context(serving(folder / "home", env)).url
        else:
            url = stack.enter_context(server_for(instance))
        token = add_runner(instance)["token"]
        runner = stack.enter_context(runner_process(url, token, folder / "runner"))
        local = open_sandbox(folder / "local", backend="bubblewrap")
        asyncio.run(compare((local, remote(instance)), tree))
        if not database:
            with_one = idle_cpu(psutil.Process())
            runner.terminate()
            runner.wait()
            without = idle_cpu(psutil.Process())
            print(f"the idle server takes {with_one:.2%} of a core with it, {without:.2%} without")


if __name__ == "__main__":
    main()
