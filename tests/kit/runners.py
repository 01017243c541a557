"""Runners and servers on loopback: in this process, or as the real command."""

import asyncio
import json
import os
import shutil
import subprocess
import threading
from contextlib import aclosing, contextmanager, suppress

import httpx

from darner.cli.folders import cache_folder
from darner.runners.host import Host
from darner.runners.link import Link
from darner.runners.remote import RemoteSandbox
from darner.sandbox.network import Network
from darner.server.app import create_app
from darner.server.listening import address_of, http_server, listen
from tests.kit.command import start
from tests.kit.instances import api


class GaveUp(Exception):
    """Its argument is whether a runner was lost midway."""


def remote(instance, network=Network()):  # noqa: B008
    return RemoteSandbox(instance, network, GaveUp)


def add_runner(instance, name="one"):
    added = api(instance).post("/v1/runners", json={"name": name})
    assert added.status_code == 201, added.text
    return added.json()


@contextmanager
def server_for(instance, port=0):
    """Its address."""
    server = http_server(create_app(instance))
    with listen("127.0.0.1", port) as listener:
        thread = threading.Thread(target=server.run, args=([listener.dup()],))
        thread.start()
        try:
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join()


class InThread:
    """A runner. `error` is what ended it."""

    def __init__(self, url, token, machine, slots=3):
        self.machine, self.error, joined = machine, None, threading.Event()

        async def live():
            self._loop, self._life = asyncio.get_running_loop(), asyncio.current_task()
            async with aclosing(Link(httpx.URL(url), token)) as link:
                self._host = Host(link, machine, slots)
                await self._host.join()
                joined.set()
                await self._host.serve()

        def run():
            try:
                asyncio.run(live())
            except BaseException as error:
                self.error = error
            joined.set()

        self.thread = threading.Thread(target=run)
        self.thread.start()
        joined.wait()

    def stop(self):
        self._loop.call_soon_threadsafe(self._host.stop)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._life.cancel)
        self.thread.join()


@contextmanager
def runner_process(url, token, folder, *arguments):
    """`darner runner`, once it has joined. `folder` takes its cache and its log."""
    folder.mkdir()
    # Compiling these takes seconds.
    if (rules := cache_folder() / "secret-rules").exists():
        shutil.copytree(rules, folder / rules.name)
    own = {"DARNER_RUNNER_TOKEN": token, "DARNER_HOME": str(folder), "DARNER_CACHE": str(folder)}
    command = ["runner", url, "--json", "--sandbox", "bubblewrap", *arguments]
    with (
        (folder / "log").open("a") as log,
        start(*command, env=os.environ | own, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            line = process.stdout.readline()
            assert line, (folder / "log").read_text()
            process.announced = json.loads(line)
            yield process
        finally:
            process.kill()
