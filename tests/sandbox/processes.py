"""Finds what a test's sandbox left running."""

import secrets
import time

import psutil


def long_sleep():
    """A command that nothing else on the machine runs."""
    return f"sleep {10**6 + secrets.randbelow(10**8)}"


def is_running(command):
    found = psutil.process_iter(["cmdline"])
    return any(process.info["cmdline"] == command.split() for process in found)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
