"""Finds what a test's sandbox left running."""

import secrets
import time
from contextlib import suppress

import psutil


def long_sleep():
    """A command that nothing else on the machine runs."""
    return f"sleep {10**6 + secrets.randbelow(10**8)}"


def processes_of(command):
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if process.info["cmdline"] == command.split()]


def is_running(command):
    return bool(processes_of(command))


def end(command):
    """Lets the jobs that wait in a test's own `long_sleep` go on."""
    for process in processes_of(command):
        with suppress(psutil.NoSuchProcess):
            process.terminate()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
