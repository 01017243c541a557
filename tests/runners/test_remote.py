import asyncio
import json
import logging
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace

import pytest

from darner.cli.processes.log_lines import LogLines
from darner.projects.runners import runners_of
from darner.records.log_subject import about_run
from darner.records.tree import MemoryTree
from darner.runners import host
from darner.runners.machine import open_machine
from darner.sandbox.files import remove
from darner.sandbox.interface import Environment, Job, Limits, NotPrepared
from darner.sandbox.network import Network
from tests.kit.instances import api, opened
from tests.kit.runners import GaveUp, InThread, add_runner, remote, server_for
from tests.kit.sandboxes import prepare, run
from tests.sandbox.processes import end, is_running, long_sleep, wait_until
from tests.sandbox.servers import serve

TREE = MemoryTree({"a.txt": "a\n"})
PLAIN = Environment()


class Fleet:
    def __init__(self, instance, folder, stack):
        self.instance, self._folder, self._stack = instance, folder, stack
        self.server = stack.enter_context(ExitStack())
        self.url = self.server.enter_context(server_for(instance))
        self.sandbox = remote(instance)

    def start(self, name, slots=3):
        added = add_runner(self.instance, name)
        machine = open_machine(self._folder / name, "bubblewrap")
        runner = self._stack.enter_context(InThread(self.url, added["token"], machine, slots))
        runner.id = added["id"]
        return runner

    def remove(self, runner):
        assert api(self.instance).delete(f"/v1/runners/{runner.id}").status_code == 204

    def standing(self):
        with self.instance.database.read() as connection:
            found = runners_of(connection, self.instance.now())
        return {one.name: (one.status, one.jobs) for one in found}

    def job(self, *commands, environment=PLAIN):
        return asyncio.create_task(self.sandbox.run(Job(TREE, environment, commands)))


@pytest.fixture
def fleet(instance, tmp_path):
    with ExitStack() as stack:
        yield Fleet(instance, tmp_path, stack)


async def until(condition):
    await asyncio.to_thread(wait_until, condition)


def test_with_no_runner_online_the_work_is_given_up_at_once(instance):
    add_runner(instance)
    with pytest.raises(GaveUp) as raised:
        prepare(remote(instance), TREE, PLAIN)
    assert raised.value.args == (False,)


def test_a_removed_runner_ends_at_once_and_its_job_is_prepared_and_run_elsewhere(fleet):
    first, sleep = fleet.start("first"), long_sleep()
    environment = Environment(setup=("echo set up >/env/note",))
    assert prepare(fleet.sandbox, TREE, environment).ok
    fleet.start("second")

    async def move():
        job = fleet.job(f"{sleep} 2>&-; cat /env/note a.txt", environment=environment)
        await until(lambda: is_running(sleep))
        fleet.remove(first)
        await asyncio.to_thread(first.thread.join)
        await until(lambda: is_running(sleep))
        end(sleep)
        return await job

    assert asyncio.run(move())[0].output.endswith("set up\na\n")
    assert (first.error.status, fleet.standing()) == (401, {"second": ("online", 0)})


def test_a_proof_does_not_go_on_with_other_toolchains(fleet):
    first = fleet.start("first")
    prepare(fleet.sandbox, TREE, PLAIN)
    machine = fleet.start("second").machine

    class Newer(type(machine.sandbox.engine)):
        async def tools(self, environment):
            return replace(await super().tools(environment), id="newer")

    machine.sandbox = replace(machine.sandbox, engine=Newer(**vars(machine.sandbox.engine)))
    fleet.remove(first)
    with pytest.raises(GaveUp):
        asyncio.run(fleet.sandbox.run(Job(TREE, PLAIN, ("true",))))


def test_a_runner_whose_cache_was_emptied_is_sent_everything_again(fleet, tmp_path):
    fleet.start("one")
    prepare(fleet.sandbox, TREE, PLAIN)
    remove(tmp_path / "one" / "trees", tmp_path / "one" / "sandbox" / "environments")
    job = Job(TREE, PLAIN, ("cat a.txt",))
    with pytest.raises(NotPrepared):
        asyncio.run(remote(fleet.instance).run(job))
    assert asyncio.run(fleet.sandbox.run(job))[0].output == "a\n"


def test_a_stopping_runner_finishes_what_it_has_begun_and_gives_back_the_rest(fleet):
    first, sleeps = fleet.start("first", slots=2), [long_sleep(), long_sleep()]
    prepare(fleet.sandbox, TREE, PLAIN)
    fleet.start("second")

    async def stop():
        begun = [fleet.job(sleep, "echo finished") for sleep in sleeps]
        await until(lambda: all(map(is_running, sleeps)))
        queued = fleet.job("echo elsewhere")
        await until(lambda: fleet.standing()["first"] == ("online", 3))
        first.stop()
        assert (await queued)[0].output == "elsewhere\n"
        await until(lambda: fleet.standing()["first"] == ("stopping", 2))
        for sleep in sleeps:
            end(sleep)
        return [results[1].output for results in await asyncio.gather(*begun)]

    assert asyncio.run(stop()) == ["finished\n"] * 2
    first.thread.join()
    assert (first.error, fleet.standing()["first"]) == (None, ("offline", 0))


def test_a_runner_stops_even_if_no_server_takes_its_last_answer(fleet, monkeypatch):
    monkeypatch.setattr(host, "_DELIVER_SECONDS", 0.1)
    monkeypatch.setattr(host, "_LEAVE_SECONDS", 0.1)
    runner, sleep = fleet.start("one"), long_sleep()
    prepare(fleet.sandbox, TREE, PLAIN)

    async def stop():
        job = fleet.job(sleep)
        await until(lambda: is_running(sleep))
        fleet.server.close()
        runner.stop()
        end(sleep)
        await until(lambda: not runner.thread.is_alive())
        fleet.instance.now.advance(60)
        with pytest.raises(GaveUp):
            await job

    asyncio.run(stop())
    assert runner.error is None


def test_the_projects_network_policy_holds_on_the_runner(fleet):
    fleet.start("one")
    with serve() as index:
        host = f"127.0.0.1:{index.port}"
        environment = Environment(setup=(f"no_proxy= busybox wget -q -O- http://{host}/",))
        assert not prepare(fleet.sandbox, TREE, environment).ok
        assert prepare(remote(fleet.instance, Network(hosts=(host,))), TREE, environment).ok


def test_a_job_outlives_a_restart_of_the_server_and_of_postgresql(
    postgres, tmp_path, cache, caplog
):
    url, sleep = postgres.new_database(), long_sleep()
    with opened(tmp_path / "home", cache, database_url=url) as instance, ExitStack() as stack:
        fleet = Fleet(instance, tmp_path, stack)
        fleet.start("one")
        run(fleet.sandbox, TREE, PLAIN, "true")

        def outage():
            fleet.server.close()
            assert "graceful shutdown exceeded" not in caplog.text
            postgres.stop()
            try:
                end(sleep)
                time.sleep(1.2)
            finally:
                postgres.start()
            fleet.server.enter_context(server_for(instance, int(fleet.url.rpartition(":")[2])))

        async def through():
            # Run a second time, it would never end.
            job = asyncio.create_task(
                fleet.sandbox.run(Job(TREE, PLAIN, (sleep, "echo once"), limits=Limits(200)))
            )
            await until(lambda: is_running(sleep))
            await asyncio.to_thread(outage)
            return await job

        waited, after = asyncio.run(through())
        assert (waited.limit, after.output) == (None, "once\n")


def test_a_runners_lines_name_the_run_of_each_job(fleet, cache, caplog):
    async def job_of(run_id):
        with about_run(run_id):
            await fleet.sandbox.prepare(TREE, PLAIN, Limits())
            await fleet.job("true")

    async def side_by_side():
        await asyncio.gather(job_of("first"), job_of("second"))
        await fleet.job("true")

    fleet.start("one")
    caplog.set_level(logging.INFO, host.__name__)
    caplog.handler.setFormatter(LogLines("json", cache, None))
    asyncio.run(side_by_side())
    lines = [json.loads(line) for line in caplog.text.splitlines()]
    runs = Counter(line.get("run_id") for line in lines if line["logger"] == host.__name__)
    assert runs == {"first": 2, "second": 2, None: 1}
