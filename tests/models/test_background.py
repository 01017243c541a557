import subprocess
import sys
import threading

import psutil
import pytest

from tests.kit.model_server import HttpError, model_server

# It forks, so it is driven from a process of its own that has no threads.
DRIVER = """
import asyncio, sys
from darner.models.background import BackgroundModel
from darner.models.choice import choose_model
from darner.records.conversation import Prompt, Said
from darner.records.failures import RunFailure

model = BackgroundModel(choose_model("m", sys.argv[1], {}))

async def ask(text):
    try:
        return (await model.ask(Prompt("fixer", "", (), (Said(text * 300_000),)), 100)).text[:3]
    except RunFailure as failure:
        return f"{type(failure).__name__} {failure.code}"

async def main():
    print(*await asyncio.gather(*map(ask, sys.argv[2:])), sep="\\n")
    await model.close()

asyncio.run(main())
"""


def drive(server, *texts):
    command = [sys.executable, "-c", DRIVER, server.url, *texts]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_large_calls_overlap_and_each_gets_its_own_answer_or_failure():
    all_there = threading.Barrier(3, timeout=60)
    too_long = {"error": {"message": "maximum context length", "code": "context_length_exceeded"}}

    def answer(request):
        all_there.wait()
        text = request["messages"][-1]["content"]
        return HttpError(400, too_long) if text[0] == "c" else {"content": text}

    with model_server(answer) as server, drive(server, "a", "b", "c") as driver:
        lines = driver.stdout.read().splitlines()
    assert lines == ["aaa", "bbb", "ContextOverflow model_request_rejected"]


@pytest.mark.parametrize("victim", ["parent", "child"])
def test_when_one_process_is_killed_the_other_ends(victim):
    asked, release = threading.Event(), threading.Event()

    def answer(request):
        asked.set()
        release.wait(60)
        return {"content": "late"}

    with model_server(answer) as server, drive(server, "a") as driver:
        assert asked.wait(60)
        [child] = psutil.Process(driver.pid).children()
        (driver if victim == "parent" else child).kill()
        # The pipe ends only once both have gone.
        said = driver.communicate(timeout=30)[0]
        release.set()
    assert said == ("" if victim == "parent" else "RunFailure internal_error\n")
