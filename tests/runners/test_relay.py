import asyncio
import uuid
from dataclasses import replace

import pytest
from msgspec import msgpack
from sqlalchemy import func, select

from darner.records.refusals import Conflict, Forbidden
from darner.runners import relay
from darner.runners.calls import WANTED_SECONDS, RunnerGone, call, forget_calls
from darner.runners.protocol import MAX_MESSAGE_BYTES, PROTOCOL, Hello, News, Standing
from darner.store.tables.runners import runner_calls
from tests.kit.instances import Clock, api, make_project
from tests.kit.runners import add_runner

PROCESS = str(uuid.uuid4())


def hello(process=PROCESS, protocol=PROTOCOL):
    return Hello(protocol, process, "1.0", "bubblewrap", 2, False)


def joined(instance, name="one"):
    runner_id = add_runner(instance, name)["id"]
    relay.join(instance, runner_id, hello())
    return runner_id


def news(instance, runner_id, *held):
    return relay.news_for(instance, runner_id, Standing(PROCESS, frozenset(held)))


async def posted(instance, runner_id):
    """The worker's task, and the call's id."""
    task = asyncio.create_task(call(instance, runner_id, b"request"))
    return task, (await relay.await_news(instance, runner_id, Standing(PROCESS))).call.id


def rows(instance):
    with instance.database.read() as connection:
        return connection.scalar(select(func.count()).select_from(runner_calls))


def test_a_call_goes_to_its_own_runner_until_that_one_holds_it(any_instance):
    instance = any_instance
    one, other = joined(instance), joined(instance, "other")

    async def exchange():
        task, call_id = await posted(instance, one)
        assert news(instance, one).call.request == b"request"
        assert news(instance, one, call_id) == news(instance, other) == News()
        for runner_id, reply in (other, b"another's"), (one, b"first"), (one, b"second"):
            relay.take_answer(instance, runner_id, call_id, reply)
        return await task

    assert (asyncio.run(exchange()), rows(instance)) == (b"first", 0)


def test_a_silent_runner_loses_its_call_and_its_late_answer_is_ignored(any_instance):
    instance, one = any_instance, joined(any_instance)

    async def exchange():
        task, call_id = await posted(instance, one)
        instance.now.advance(relay.ALIVE_SECONDS)
        with pytest.raises(RunnerGone):
            await task
        return call_id

    call_id = asyncio.run(exchange())
    relay.take_answer(instance, one, call_id, b"late")
    assert (rows(instance), news(instance, one, call_id).drop) == (0, {call_id})


def test_a_dead_workers_job_is_dropped_and_then_deleted(any_instance):
    instance, one = any_instance, joined(any_instance)

    async def exchange():
        # A worker whose clock stands still never renews its call, as a dead one does not.
        task, call_id = await posted(replace(instance, now=Clock()), one)
        instance.now.advance(WANTED_SECONDS)
        forget_calls(instance)
        assert (news(instance, one, call_id).drop, rows(instance)) == ({call_id}, 1)
        instance.now.advance(WANTED_SECONDS)
        forget_calls(instance)
        assert rows(instance) == 0
        with pytest.raises(RunnerGone):
            await task

    asyncio.run(exchange())


def test_a_call_that_is_cancelled_before_it_is_held_is_never_sent(instance):
    one = joined(instance)

    async def exchange():
        task, _ = await posted(instance, one)
        task.cancel()
        while not task.done():
            await asyncio.sleep(0.05)
            last = news(instance, one)
        return last

    assert (asyncio.run(exchange()), rows(instance)) == (News(), 0)


def test_one_token_serves_one_process_of_the_same_protocol(instance):
    one = joined(instance)
    with pytest.raises(Conflict, match="cannot work with the server's"):
        relay.join(instance, one, hello(protocol=PROTOCOL + 1))
    relay.join(instance, one, hello(str(uuid.uuid4())))
    with pytest.raises(Forbidden, match="Another process"):
        news(instance, one)


def test_a_runners_token_opens_its_own_work_and_nothing_else(instance):
    project, token = make_project(instance), add_runner(instance)["token"]
    runner, owner, greeting = api(instance, token), api(instance), msgpack.encode(hello())
    assert runner.post("/v1/runner/join", content=greeting).status_code == 200
    assert owner.post("/v1/runner/join", content=greeting).status_code == 401
    for path in ("/v1/runners", "/v1/me", f"/v1/runs?project_id={project.id}", "/mcp"):
        assert runner.get(path).status_code == 401
    assert runner.delete("/v1/runner-use").status_code == 401
    assert runner.get("/v1/runner/%2e%2e/runners").status_code == 404


def test_a_bad_request_from_a_runner_is_refused(instance):
    runner = api(instance, add_runner(instance)["token"])
    for path in ("join", "news", "leave", "answer?call_id=%00"):
        for body in (b"", b"\xc1", msgpack.encode({"process_id": "\0"}), b"\x81\xa1\xff\x01"):
            assert runner.post(f"/v1/runner/{path}", content=body).status_code == 400
    large = bytes(MAX_MESSAGE_BYTES + 1)
    assert runner.post(f"/v1/runner/answer?call_id={PROCESS}", content=large).status_code == 413
