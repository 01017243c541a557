"""A runner in this process: it announces itself, logs its jobs, and stops at a signal."""

import asyncio
import json
import logging
import signal
from collections.abc import Callable
from contextlib import aclosing, suppress

import httpx

from darner.cli.folders import cache_folder
from darner.cli.processes.log_lines import start_logging
from darner.cli.terminal.asking import notice
from darner.redaction.redactor import Redactor
from darner.runners.host import Host
from darner.runners.link import Link
from darner.runners.machine import open_machine
from darner.sandbox.choice import Backend

_log = logging.getLogger(__name__)


def run_runner(url: httpx.URL, token: str, backend: Backend, slots: int, *, as_json: bool) -> None:
    start_logging(cache_folder())
    machine = open_machine(cache_folder(), backend)
    # Else the first line of the log would hold every job up while the secret rules compile.
    Redactor(cache=cache_folder()).load()

    async def live() -> None:
        async with aclosing(Link(url, token)) as link:
            host, life = Host(link, machine, slots), asyncio.current_task()
            assert life

            def end_now() -> None:
                # A second cancellation would cut the clean-up short.
                _at_signal(lambda: None)
                life.cancel()

            def finish_first() -> None:
                _log.info("Finishing the jobs that have begun. Stop it again to end them now.")
                _at_signal(end_now)
                host.stop()

            _at_signal(end_now)
            name, sandbox = await host.join(), machine.sandbox.name
            _at_signal(finish_first)
            if as_json:
                print(json.dumps({"name": name, "sandbox": sandbox, "slots": slots}), flush=True)
            else:
                notice(f"{name} takes jobs from {url}: {slots} at once, in {sandbox}.")
            await host.serve()

    with suppress(asyncio.CancelledError):
        asyncio.run(live())


def _at_signal(act: Callable[[], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, act)
